#include "tests/support/kernel_test.h"

#include <map>

namespace lw::test {
namespace {

constexpr double kGuard = 12345;
// One row above and below, one column to the left and two to the right: rows start off every alignment.
constexpr int64_t kExtraRows = 2, kExtraCols = 3;

template <typename Body>
void withElementType(DataType type, const Body& body) {
  if (type == DataType::kInt32) return body(int32_t{0});
  withFloatType(type, body);
}

size_t bytesOf(const Tensor& tensor) { return tensor.size() * bytesPerElement(tensor.type); }

bool isBorder(const Tensor& whole, int64_t row, int64_t col) {
  return row == 0 || row == whole.rows - 1 || col == 0 || col >= whole.cols - 2;
}

std::vector<Setting> settings(CaseSize size) {
  std::vector<Setting> all;
  for (const Backend& backend : backends()) {
    if (size > backend.largestCase) continue;
    for (const DataType type : {DataType::kFloat32, DataType::kFloat64}) {
      all.push_back({&backend, type, false});
      if (size == CaseSize::kSmall) all.push_back({&backend, type, true});
    }
  }
  return all;
}

}  // namespace

void PrintTo(const Setting& setting, std::ostream* out) {
  *out << setting.backend->name << (setting.type == DataType::kFloat32 ? "_float32" : "_float64")
       << (setting.strided ? "_strided" : "_dense");
}

INSTANTIATE_TEST_SUITE_P(, Kernel, testing::ValuesIn(settings(CaseSize::kSmall)),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, LargeKernel, testing::ValuesIn(settings(CaseSize::kLarge)),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, HugeKernel, testing::ValuesIn(settings(CaseSize::kHuge)),
                         testing::PrintToStringParamName());

// The emulator is too slow for these.
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(HugeKernel);

void Kernel::SetUp() {
  // Tests share a device, so each meets the working memory that the ones before it left behind.
  static auto& opened = *new std::map<const Backend*, std::unique_ptr<Device>>;
  std::unique_ptr<Device>& shared = opened[GetParam().backend];
  if (!shared) shared = GetParam().backend->open();
  device_ = shared.get();
  GetParam().backend->beforeEachTest();
}

void Kernel::TearDown() {
  for (const Tensor& whole : allocations_) {
    if (GetParam().strided) {
      const Matrix values = get(whole);
      int64_t overwritten = 0;
      for (int64_t row = 0; row < whole.rows; ++row) {
        for (int64_t col = 0; col < whole.cols; ++col)
          overwritten += isBorder(whole, row, col) && values(row, col) != kGuard;
      }
      EXPECT_EQ(overwritten, 0) << "around " << whole.rows - kExtraRows << " x " << whole.cols - kExtraCols;
    }
    device_->release(whole.data, bytesOf(whole));
  }
  if (device_) device_->synchronize();
}

Tensor Kernel::put(const Matrix& values, DataType type) {
  const auto upload = [&](const Matrix& from, const Tensor& to) {
    withElementType(type, [&](auto zero) {
      const std::vector<decltype(zero)> converted(from.values.begin(), from.values.end());
      device_->upload(viewOf(converted).data, to);
    });
  };
  const bool strided = GetParam().strided;
  const int64_t rows = values.rows + strided * kExtraRows, cols = values.cols + strided * kExtraCols;
  Tensor whole{nullptr, type, rows, cols, cols};
  whole.data = device_->allocate(bytesOf(whole));
  allocations_.push_back(whole);
  if (strided) upload(Matrix(rows, cols, kGuard), whole);
  const Tensor view = strided ? whole.rowRange(1, values.rows).columnRange(1, values.cols) : whole;
  upload(values, view);
  return view;
}

Tensor Kernel::putColumn(const std::vector<int32_t>& values) {
  return put(tabulate(values.size(), 1, [&](int64_t row, int64_t) { return values[row]; }), DataType::kInt32);
}

Matrix Kernel::get(const Tensor& tensor) const {
  Matrix out(tensor.rows, tensor.cols);
  withElementType(tensor.type, [&](auto zero) {
    std::vector<decltype(zero)> raw(tensor.size());
    device_->download(tensor, spanOf(raw).data);
    out.values.assign(raw.begin(), raw.end());
  });
  return out;
}

testing::AssertionResult Kernel::near(double actual, double expected, double slack) const {
  const double tolerance = slack * (isFloat32() ? 1e-6 : 1e-14) * (1 + std::abs(expected));
  const bool matches = std::isfinite(expected)
                           ? std::abs(actual - expected) <= tolerance
                           : actual == expected || (std::isnan(actual) && std::isnan(expected));
  if (matches) return testing::AssertionSuccess();
  return testing::AssertionFailure() << actual << " should be " << expected << " within " << tolerance;
}

testing::AssertionResult Kernel::holds(const Tensor& actual, const Matrix& expected, double slack) const {
  const Matrix values = get(actual);
  if (values.rows != expected.rows || values.cols != expected.cols)
    return testing::AssertionFailure() << "the shapes differ";
  for (size_t index = 0; index < values.values.size(); ++index) {
    testing::AssertionResult result = near(values.values[index], expected.values[index], slack);
    if (!result) {
      return result << " at row " << index / values.cols << ", column " << index % values.cols << " of "
                    << values.rows << " x " << values.cols;
    }
  }
  return testing::AssertionSuccess();
}

void Kernel::expectWritesAndAdds(const Matrix& expected, const std::function<void(const Tensor&, bool)>& run,
                                 double slack) {
  const Tensor written = output(expected.rows, expected.cols);
  run(written, false);
  EXPECT_TRUE(holds(written, expected, slack)) << "when writing";

  const Matrix before = random.matrix(expected.rows, expected.cols);
  const Tensor added = put(before);
  run(added, true);
  const auto sum = [&](int64_t row, int64_t col) { return before(row, col) + expected(row, col); };
  EXPECT_TRUE(holds(added, tabulate(expected.rows, expected.cols, sum), slack)) << "when adding";
}

}  // namespace lw::test
