#include "cuda/host/cublas.h"

#include <algorithm>

namespace lw::cuda {
namespace {

constexpr int kDefaultMath = 0, kTf32TensorMath = 3;
// CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_16BF and CUBLAS_GEMM_DEFAULT.
constexpr int kFloat32 = 0, kBfloat16Products = 75, kAnyAlgorithm = -1;

void checkCublas(int status, const char* call) {
  if (status == 0) return;
  throw DeviceError(concat("cuBLAS failed in ", call, " with status ", status,
                           ". Free some GPU memory, or set LATTICEWORK_CUBLAS=off to do without it."));
}

int pitchOf(const Tensor& x) { return static_cast<int>(std::max(x.stride, x.cols)); }

}  // namespace

std::unique_ptr<Cublas> Cublas::open(const Options& options, Stream& stream) {
  if (!options.usesCublas) return nullptr;
  if (const auto api = loadCublas(options.cublasFile))
    return std::make_unique<Cublas>(*api, options.allowsTf32, stream);
  if (options.cublasFile.empty()) return nullptr;
  throw DeviceError(concat("LATTICEWORK_CUBLAS names ", options.cublasFile,
                           ", which does not load as cuBLAS. Correct it, unset it, or set it to \"off\"."));
}

Cublas::Cublas(const CublasApi& api, bool allowsTf32, Stream& stream)
    : api_(api), allowsTf32_(allowsTf32), handle_(nullptr, api.destroy) {
  CublasApi::Handle handle = nullptr;
  checkCublas(api.create(&handle), "cublasCreate");
  handle_.reset(handle);
  checkCublas(api.setStream(handle, stream.handle()), "cublasSetStream");
  checkCublas(api.setMathMode(handle, allowsTf32 ? kTf32TensorMath : kDefaultMath), "cublasSetMathMode");
}

// cuBLAS is column-major, so it is given the transposed problem: our right operand is its left.
void Cublas::matmul(const Tensor& a, bool transposeA, const Tensor& b, bool transposeB, const Tensor& out,
                    bool accumulate) {
  const auto multiply = [&](auto gemm, auto one) {
    using T = decltype(one);
    const T kept = accumulate ? 1 : 0;
    return gemm(handle_.get(), transposeB, transposeA, static_cast<int>(out.cols), static_cast<int>(out.rows),
                static_cast<int>(transposeA ? a.rows : a.cols), &one, b.row<T>(0), pitchOf(b), a.row<T>(0),
                pitchOf(a), &kept, out.row<T>(0), pitchOf(out));
  };
  const auto rounding = [&](CublasApi::Handle handle, int left, int right, int m, int n, int k,
                            const float* alpha, const float* x, int xPitch, const float* y, int yPitch,
                            const float* beta, float* z, int zPitch) {
    return api_.gemmEx(handle, left, right, m, n, k, alpha, x, kFloat32, xPitch, y, kFloat32, yPitch, beta, z,
                       kFloat32, zPitch, kBfloat16Products, kAnyAlgorithm);
  };
  checkCublas(out.type == DataType::kFloat64 ? multiply(api_.dgemm, 1.0)
              : usesBfloat16                 ? multiply(rounding, 1.0f)
                                             : multiply(api_.sgemm, 1.0f),
              "cublasGemm");
}

}  // namespace lw::cuda
