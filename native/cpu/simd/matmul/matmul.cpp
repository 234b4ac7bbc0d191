// A block of the right operand is packed into panels and stays in the L2 cache. A few rows of the left one at
// a time stay in the L1 cache while those panels stream past. Each result is summed in the same order on any
// number of threads.
#include "cpu/simd/matmul/matmul.h"

#include <atomic>
#include <tuple>
#include <vector>

#include "cpu/simd/matmul/pack.h"
#include "cpu/simd/matmul/tile.h"
#include "cpu/simd/simd_device.h"

namespace lw::cpu::LW_ISA {
namespace {

constexpr int64_t kBlockDepthBytes = 2048;
// Half an L2 cache or less. Processors with 32 vector registers have the larger ones.
constexpr int64_t kBlockBytes = (kHas32Registers ? 512 : 256) << 10;
// Fewer multiply-adds than this are not worth another thread.
constexpr int64_t kTermsPerThread = 1 << 17;
// A thread with this many rows of its own loses little by packing all of the right operand for itself.
constexpr int64_t kRowsToRepeatPacking = 384;
// Another thread's panels must first come over from its cache.
constexpr int64_t kTilesWorthHelp = 2;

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
template <typename Form, typename T>
T* packRight(const Tensor& b, bool transpose, const RowChoice& terms, Scratch<T>& memory) {
  constexpr int64_t kWidth = kTileColumns<T>;
  T* const panels = memory.take(divideUp(transpose ? b.rows : b.cols, kWidth) *
                                panelPitch<T>(Form::depthOf(terms.count), kWidth));
  if (transpose) {
    thread_local Scratch<T> paired;
    packTransposed<T, kWidth>(alongRowsIn<Form>(b.columnRange(terms[0], terms.count), paired), panels);
  } else {
    packColumns<Form, kWidth>(b, terms, panels);
  }
  return panels;
}

// A block of the left operand: the matrix itself or, if that had to be transposed, panels of kTileRows.
template <typename T>
struct LeftBlock {
  const T* data;
  int64_t pitch;  // from one row, or panel, to the next
  bool isPacked;

  const T* row(int64_t index) const {
    return isPacked ? data + index / kTileRows * pitch + index % kTileRows : data + index * pitch;
  }
};

// The start and length of a tile's rows. The last two tiles share theirs evenly, as a tile of very few cannot
// keep the multipliers busy.
std::pair<int64_t, int64_t> rowsOfTile(int64_t tile, int64_t rows) {
  const int64_t tiles = divideUp(rows, kTileRows), whole = std::max<int64_t>(0, tiles - 2);
  if (tile < whole) return {tile * kTileRows, kTileRows};
  const auto [first, count] = partOf(tile - whole, tiles - whole, rows - whole * kTileRows, 1);
  return {whole * kTileRows + first, count};
}

// `nextTile` counts the tiles of rows that have been taken. It is atomic if threads share them.
template <typename Form, typename T, typename Counter>
void multiplyBlocks(const LeftBlock<T>& left, const RowChoice& rows, Counter& nextTile, const T* panels,
                    int64_t terms, const Tensor& out, bool accumulate) {
  Tile<T> tile;
  tile.leftStep = left.isPacked ? kTileRows : 1;
  tile.depth = Form::depthOf(terms);
  tile.accumulate = accumulate;
  const int64_t pitch = panelPitch<T>(tile.depth, kTileColumns<T>),
                pairedPitch = panelPitch<T>(tile.depth, 1);
  const int64_t rowsFetched = divideUp(kTileRows, divideUp(out.cols, kTileColumns<T>));
  thread_local Scratch<T> memory;
  T* const paired = memory.take(Form::kIsPaired ? kTileRows * pairedPitch : 0);
  for (int64_t index; (index = nextTile++) * kTileRows < rows.count;) {
    const auto [first, count] = rowsOfTile(index, rows.count);
    for (int64_t row = 0; row < count; ++row) {
      tile.left[row] = left.row(rows[first + row]);
      tile.out[row] = out.row<T>(rows[first + row]);
      if constexpr (Form::kIsPaired) {
        if (left.isPacked) continue;
        pairNeighbours(tile.left[row], terms, paired + row * pairedPitch);
        tile.left[row] = paired + row * pairedPitch;
      }
    }
    tile.panel = panels;
    // The next tile's rows are fetched a few at a time, between this tile's panels.
    int64_t upcoming = first + count;
    const int64_t upcomingEnd = left.isPacked ? 0 : std::min<int64_t>(rows.count, upcoming + kTileRows);
    for (int64_t column = 0; column < out.cols; column += kTileColumns<T>, tile.panel += pitch) {
      for (int64_t turn = 0; turn < rowsFetched && upcoming < upcomingEnd; ++turn)
        prefetchRun(left.row(rows[upcoming++]), terms);
      tile.firstColumn = column;
      tile.columns = std::min(kTileColumns<T>, out.cols - column);
      multiplyTile<Form::kIsPaired>(tile, count);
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
template <typename Form, typename T = typename Form::Element>
struct Pass {
  const Tensor &b, &out;
  bool transposeB, accumulate;
  LeftBlock<T> left;
  RowChoice rows, terms;

  // Some rows by some columns of the result. One thread packs its panels; any may then take its tiles.
  struct alignas(64) Part {
    RowChoice rows;
    int64_t firstColumn, columns;
    std::atomic<const T*> panels{nullptr};
    std::atomic<int64_t> nextTile{0};
  };

  void pack(Part& part) const {
    thread_local Scratch<T> scratch;
    const Tensor own = transposeB ? b.rowRange(part.firstColumn, part.columns)
                                  : b.columnRange(part.firstColumn, part.columns);
    part.panels = packRight<Form>(own, transposeB, terms, scratch);
  }

  void multiply(Part& part) const {
    multiplyBlocks<Form>(left, part.rows, part.nextTile, part.panels.load(), terms.count,
                         out.columnRange(part.firstColumn, part.columns), accumulate);
  }

  std::vector<Part> cutUp(int64_t threads) const {
    constexpr int64_t kGranule = 2 * kTileLanes<T>;
    const int64_t blocks = divideUp(out.cols * Form::depthOf(terms.count) * sizeof(T), kBlockBytes);
    // Most other kernels share out rows, so a thread that keeps to its rows finds them in its own cache.
    const bool isByRows = rows.count >= kRowsToRepeatPacking * threads;
    const int64_t columnParts =
        isByRows ? blocks
                 : std::min(divideUp(blocks, threads) * threads, std::max(blocks, out.cols / (2 * kGranule)));
    const int64_t rowParts =
        isByRows ? threads : std::min(divideUp(threads, columnParts), divideUp(rows.count, kTileRows));
    std::vector<Part> parts(columnParts * rowParts);
    for (int64_t index = 0; index < columnParts * rowParts; ++index) {
      Part& part = parts[index];
      const auto [firstRow, ownRows] = partOf(index % rowParts, rowParts, rows.count, kTileRows);
      part.rows = rows.range(firstRow, ownRows);
      std::tie(part.firstColumn, part.columns) = partOf(index / rowParts, columnParts, out.cols, kGranule);
    }
    return parts;
  }

  // Cores differ in speed, so a thread that runs out of parts helps with the others'. It does so only once
  // all have been begun: from then on, no thread packs over panels that it has given out.
  void run(ThreadPool& pool, int64_t threads) const {
    std::vector<Part> parts = cutUp(threads);
    std::atomic<size_t> begun{0};
    pool.forEach(parts.size(), [&](int64_t task) {
      ++begun;
      pack(parts[task]);
      multiply(parts[task]);
      if (begun < parts.size()) return;
      for (Part& part : parts) {
        if (part.panels && (part.nextTile + kTilesWorthHelp) * kTileRows <= part.rows.count) multiply(part);
      }
    });
  }
};

template <typename Form, typename T = typename Form::Element>
void multiplyMatrices(ThreadPool& pool, const Tensor& a, bool transposeA, const Tensor& b, bool transposeB,
                      const Tensor& out, bool accumulate) {
  thread_local Scratch<int64_t> chosen;
  thread_local Scratch<T> leftMemory;
  RowChoice rows{nullptr, 0, out.rows}, terms{nullptr, 0, transposeA ? a.rows : a.cols};
  // The two products of a layer's backward pass: by its input, and by its weights.
  if (!transposeA && transposeB) rows = rowsWithValues<T>(a, chosen);
  if (transposeA && !transposeB) terms = rowsWithValues<T>(b, chosen);
  if (terms.count == 0) rows.count = 0;
  if (!accumulate && rows.count < out.rows) clearOtherRows(rows, out);
  if (rows.count == 0) return;

  const int64_t threads =
      std::min<int64_t>(pool.threads(), 1 + rows.count * out.cols * terms.count / kTermsPerThread);
  const int64_t passes = divideUp(Form::depthOf(terms.count), kBlockDepthBytes / sizeof(T));
  for (int64_t pass = 0; pass < passes; ++pass) {
    const auto [first, count] = partOf(pass, passes, terms.count, Form::kEach);
    const RowChoice own = terms.range(first, count);
    LeftBlock<T> left{a.row<T>(0) + first, a.stride, false};
    if (transposeA) {
      const int64_t pitch = panelPitch<T>(Form::depthOf(count), kTileRows);
      T* const panels = leftMemory.take(divideUp(a.cols, kTileRows) * pitch);
      pool.forEach(threads, [&](int64_t part) {
        const auto [column, columns] = partOf(part, threads, a.cols, kTileRows);
        packColumns<Form, kTileRows>(a.columnRange(column, columns), own,
                                     panels + column / kTileRows * pitch);
      });
      left = {panels, pitch, true};
    }
    Pass<Form>{b, out, transposeB, accumulate || pass > 0, left, rows, own}.run(pool, threads);
  }
}

}  // namespace

void multiplyOnThisThread(const Tensor& a, bool transposeA, const Tensor& b, bool transposeB,
                          const Tensor& out, bool accumulate) {
  thread_local ThreadPool alone(1);
  withFloatType(out.type, [&](auto zero) {
    multiplyMatrices<Terms<decltype(zero)>>(alone, a, transposeA, b, transposeB, out, accumulate);
  });
}

template <typename T>
void PackedMatrix<T>::pack(const Tensor& b, bool transpose) {
  panels_ = packRight<Terms<T>>(b, transpose, {nullptr, 0, transpose ? b.cols : b.rows}, memory_);
}

// A panel at a time, so that all the rows use it while it is in the nearest cache.
template <typename T>
void PackedMatrix<T>::multiplyInto(const Tensor& a, const Tensor& out) const {
  if (a.cols == 0) return;
  const T* panel = panels_;
  for (int64_t column = 0; column < out.cols; column += kTileColumns<T>) {
    int64_t nextTile = 0;
    multiplyBlocks<Terms<T>, T>({a.row<T>(0), a.stride, false}, {nullptr, 0, a.rows}, nextTile, panel, a.cols,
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
  if (usesBfloat16_ && out.type == DataType::kFloat32)
    return multiplyMatrices<Bfloat16Terms>(pool_, a, transposeA, b, transposeB, out, accumulate);
  withFloatType(out.type, [&](auto zero) {
    multiplyMatrices<Terms<decltype(zero)>>(pool_, a, transposeA, b, transposeB, out, accumulate);
  });
}

}  // namespace lw::cpu::LW_ISA
