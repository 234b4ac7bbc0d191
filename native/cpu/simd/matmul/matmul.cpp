// A block of the right operand is packed into panels and stays in the L2 cache. A few rows of the left one at
// a time stay in the L1 cache while those panels stream past. Each result is summed in the same order on any
// number of threads.
#include "cpu/simd/matmul/matmul.h"

#include "cpu/simd/matmul/pack.h"
#include "cpu/simd/matmul/tile.h"
#include "cpu/simd/simd_device.h"

namespace lw::cpu::LW_ISA {
namespace {

constexpr int64_t kBlockDepthBytes = 2048;
// Half an L2 cache or less. Processors with 32 vector registers have the larger ones.
constexpr int64_t kBlockBytes = (kHas32Registers ? 384 : 256) << 10;
// Fewer multiply-adds than this are not worth another thread.
constexpr int64_t kTermsPerThread = 1 << 17;

int64_t divideUp(int64_t count, int64_t size) { return (count + size - 1) / size; }

// The start and length of one part, when `count` is cut evenly at multiples of `granule`.
std::pair<int64_t, int64_t> partOf(int64_t part, int64_t parts, int64_t count, int64_t granule) {
  const auto startOf = [&](int64_t index) {
    return std::min(count, divideUp(count, granule) * index / parts * granule);
  };
  return {startOf(part), startOf(part + 1) - startOf(part)};
}

// Packs the rows `terms` of the right operand, which is b or its transpose. Transposed, they must be
// consecutive.
template <typename T>
T* packRight(const Tensor& b, bool transpose, const RowChoice& terms, Scratch<T>& memory) {
  constexpr int64_t kWidth = kTileColumns<T>;
  T* const panels =
      memory.take(divideUp(transpose ? b.rows : b.cols, kWidth) * panelPitch<T>(terms.count, kWidth));
  if (transpose) {
    packTransposed<T, kWidth>(b.columnRange(terms[0], terms.count), panels);
  } else {
    packColumns<T, kWidth>(b, terms, panels);
  }
  return panels;
}

// A block of the left operand: the matrix itself or, if that had to be transposed, panels of kTileRows.
template <typename T>
struct LeftBlock {
  const T* data;
  int64_t pitch;  // from one row, or panel, to the next
  bool isPacked;
  bool isPaired = false;  // it and the right operand hold two bfloat16 terms an element

  const T* row(int64_t index) const {
    return isPacked ? data + index / kTileRows * pitch + index % kTileRows : data + index * pitch;
  }
};

template <typename T>
void multiplyBlocks(const LeftBlock<T>& left, const RowChoice& rows, const T* panels, int64_t depth,
                    const Tensor& out, bool accumulate) {
  const int64_t pitch = panelPitch<T>(depth, kTileColumns<T>);
  Tile<T> tile;
  tile.leftStep = left.isPacked ? kTileRows : 1;
  tile.depth = depth;
  tile.accumulate = accumulate;
  tile.isPaired = left.isPaired;
  for (int64_t first = 0, count; first < rows.count; first += count) {
    // The last two tiles share their rows evenly, as a tile of very few cannot keep the multipliers busy.
    const int64_t rest = rows.count - first;
    count = rest <= kTileRows ? rest : std::min<int64_t>(kTileRows, divideUp(rest, 2));
    for (int64_t row = 0; row < count; ++row) {
      tile.left[row] = left.row(rows[first + row]);
      tile.out[row] = out.row<T>(rows[first + row]);
    }
    tile.panel = panels;
    for (int64_t column = 0; column < out.cols; column += kTileColumns<T>, tile.panel += pitch) {
      tile.firstColumn = column;
      tile.columns = std::min(kTileColumns<T>, out.cols - column);
      multiplyTile(tile, count);
    }
  }
}

// Gaps, dropped frames and frames where a lattice has no rival all have a gradient of zeros, and products
// skip them. Any other row is known by its first few elements, so looking costs next to nothing.
template <typename T>
RowChoice rowsWithValues(const Tensor& x, Scratch<int64_t>& memory) {
  int64_t* const listed = memory.take(x.rows);
  int64_t count = 0;
  const auto isValue = [](Vector<T> values) { return hn::Not(values == splat<T>(0)); };
  for (int64_t row = 0; row < x.rows; ++row) {
    if (findIn(x.row<T>(row), x.cols, isValue) < x.cols) listed[count++] = row;
  }
  return {listed, 0, count};
}

void clearOtherRows(const RowChoice& kept, const Tensor& out) {
  for (int64_t index = 0, next = 0; index <= kept.count; ++index) {
    const int64_t row = index < kept.count ? kept[index] : out.rows;
    clear(out.rowRange(next, row - next));
    next = row + 1;
  }
}

// The terms `terms` of each sum of a product, for its rows `rows`.
template <typename T>
struct Pass {
  const Tensor &b, &out;
  bool transposeB, accumulate;
  LeftBlock<T> left;
  RowChoice rows, terms;

  void run(const RowChoice& ownRows, int64_t firstColumn, int64_t columns) const {
    thread_local Scratch<T> scratch;
    const Tensor own = transposeB ? b.rowRange(firstColumn, columns) : b.columnRange(firstColumn, columns);
    const T* const panels = packRight(own, transposeB, terms, scratch);
    multiplyBlocks(left, ownRows, panels, terms.count, out.columnRange(firstColumn, columns), accumulate);
  }

  // Sharing out columns repeats no packing, so rows are shared out only if that would leave threads idle.
  void run(ThreadPool& pool, int64_t threads) const {
    constexpr int64_t kGranule = 2 * kTileLanes<T>;
    const int64_t blocks = divideUp(out.cols * terms.count * sizeof(T), kBlockBytes);
    const int64_t columnParts =
        std::min(divideUp(blocks, threads) * threads, std::max(blocks, out.cols / (2 * kGranule)));
    const int64_t rowParts = std::min(divideUp(threads, columnParts), divideUp(rows.count, kTileRows));
    pool.forEach(columnParts * rowParts, [&](int64_t task) {
      const auto [firstRow, ownRows] = partOf(task % rowParts, rowParts, rows.count, kTileRows);
      const auto [firstColumn, columns] = partOf(task / rowParts, columnParts, out.cols, kGranule);
      run(rows.range(firstRow, ownRows), firstColumn, columns);
    });
  }
};

template <typename T>
void multiplyMatrices(ThreadPool& pool, const Tensor& a, bool transposeA, const Tensor& b, bool transposeB,
                      const Tensor& out, bool accumulate, bool isPaired = false) {
  thread_local Scratch<int64_t> chosen;
  thread_local Scratch<T> leftMemory;
  RowChoice rows{nullptr, 0, out.rows}, terms{nullptr, 0, transposeA ? a.rows : a.cols};
  // The two products of a layer's backward pass: by its input, and by its weights.
  // A pair of terms is no number to compare with 0.
  if (!transposeA && transposeB && !isPaired) rows = rowsWithValues<T>(a, chosen);
  if (transposeA && !transposeB && !isPaired) terms = rowsWithValues<T>(b, chosen);
  if (terms.count == 0) rows.count = 0;
  if (!accumulate && rows.count < out.rows) clearOtherRows(rows, out);
  if (rows.count == 0) return;

  const int64_t threads =
      std::min<int64_t>(pool.threads(), 1 + rows.count * out.cols * terms.count / kTermsPerThread);
  const int64_t passes = divideUp(terms.count, kBlockDepthBytes / sizeof(T));
  for (int64_t pass = 0; pass < passes; ++pass) {
    const auto [first, depth] = partOf(pass, passes, terms.count, 1);
    const RowChoice own = terms.range(first, depth);
    LeftBlock<T> left{a.row<T>(0) + first, a.stride, false, isPaired};
    if (transposeA) {
      const int64_t pitch = panelPitch<T>(own.count, kTileRows);
      T* const panels = leftMemory.take(divideUp(a.cols, kTileRows) * pitch);
      pool.forEach(threads, [&](int64_t part) {
        const auto [column, columns] = partOf(part, threads, a.cols, kTileRows);
        packColumns<T, kTileRows>(a.columnRange(column, columns), own, panels + column / kTileRows * pitch);
      });
      left = {panels, pitch, true, isPaired};
    }
    Pass<T>{b, out, transposeB, accumulate || pass > 0, left, rows, own}.run(pool, threads);
  }
}

#ifdef LW_BFLOAT16
constexpr int64_t kElementsToRoundPerThread = 1 << 15;

// x with neighbouring terms in one word. The terms of a sum go down its columns, or else along its rows.
Tensor pairTerms(ThreadPool& pool, const Tensor& x, bool goDown, Scratch<float>& memory) {
  const int64_t rows = goDown ? divideUp(x.rows, 2) : x.rows, cols = goDown ? x.cols : divideUp(x.cols, 2);
  const int64_t pitch = panelPitch<float>(1, cols);
  const Tensor words{memory.take(rows * pitch), x.type, rows, cols, pitch};
  const int64_t parts = std::min<int64_t>(pool.threads(), 1 + x.size() / kElementsToRoundPerThread);
  pool.forEach(parts, [&](int64_t part) {
    const auto [first, count] = partOf(part, parts, rows, 1);
    for (int64_t row = first; row < first + count; ++row) {
      if (!goDown) {
        pairNeighbours(x.row<float>(row), x.cols, words.row<float>(row));
        continue;
      }
      const float* const second = 2 * row + 1 < x.rows ? x.row<float>(2 * row + 1) : nullptr;
      pairRows(x.row<float>(2 * row), second, x.cols, words.row<float>(row));
    }
  });
  return words;
}
#endif

}  // namespace

void multiplyOnThisThread(const Tensor& a, bool transposeA, const Tensor& b, bool transposeB,
                          const Tensor& out, bool accumulate) {
  thread_local ThreadPool alone(1);
  withFloatType(out.type, [&](auto zero) {
    multiplyMatrices<decltype(zero)>(alone, a, transposeA, b, transposeB, out, accumulate);
  });
}

template <typename T>
void PackedMatrix<T>::pack(const Tensor& b, bool transpose) {
  panels_ = packRight(b, transpose, {nullptr, 0, transpose ? b.cols : b.rows}, memory_);
}

// A panel at a time, so that all the rows use it while it is in the nearest cache.
template <typename T>
void PackedMatrix<T>::multiplyInto(const Tensor& a, const Tensor& out) const {
  if (a.cols == 0) return;
  const T* panel = panels_;
  for (int64_t column = 0; column < out.cols; column += kTileColumns<T>) {
    multiplyBlocks<T>({a.row<T>(0), a.stride, false}, {nullptr, 0, a.rows}, panel, a.cols,
                      out.columnRange(column, std::min(kTileColumns<T>, out.cols - column)), true);
    panel += panelPitch<T>(a.cols, kTileColumns<T>);
  }
}

template class PackedMatrix<float>;
template class PackedMatrix<double>;

bool SimdDevice::allowBfloat16(bool isAllowed) { return usesBfloat16_ = isAllowed && hasBfloat16(); }

void SimdDevice::matmul(const Tensor& a, bool transposeA, const Tensor& b, bool transposeB, const Tensor& out,
                        bool accumulate) {
  if (out.size() == 0) return;
#ifdef LW_BFLOAT16
  if (usesBfloat16_ && out.type == DataType::kFloat32) {
    thread_local Scratch<float> left, right;
    return multiplyMatrices<float>(pool_, pairTerms(pool_, a, transposeA, left), transposeA,
                                   pairTerms(pool_, b, !transposeB, right), transposeB, out, accumulate,
                                   true);
  }
#endif
  withFloatType(out.type, [&](auto zero) {
    multiplyMatrices<decltype(zero)>(pool_, a, transposeA, b, transposeB, out, accumulate);
  });
}

}  // namespace lw::cpu::LW_ISA
