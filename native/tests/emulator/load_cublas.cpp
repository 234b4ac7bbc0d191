// Stands in for cuBLAS: the column-major product and argument rules of the BLAS, queued on the handle's
// stream.
#include <algorithm>

#include "cuda/host/cublas.h"

namespace lw::cuda {

struct CublasContext {
  cudaStream_t stream = nullptr;
};

namespace {

constexpr int kInvalidValue = 7;

template <typename T>
int gemm(CublasContext* handle, int transposeA, int transposeB, int m, int n, int k, const T* alpha,
         const T* a, int lda, const T* b, int ldb, const T* beta, T* c, int ldc) {
  if (lda < std::max(1, transposeA ? k : m) || ldb < std::max(1, transposeB ? n : k) || ldc < std::max(1, m))
    return kInvalidValue;
  return emulator::launch({dim3(), dim3(), handle->stream}, [=, alpha = *alpha, beta = *beta] {
    for (int64_t col = 0; col < n; ++col) {
      for (int64_t row = 0; row < m; ++row) {
        T sum = 0, &out = c[col * ldc + row];
        for (int64_t i = 0; i < k; ++i)
          sum +=
              a[transposeA ? row * lda + i : i * lda + row] * b[transposeB ? i * ldb + col : col * ldb + i];
        out = alpha * sum + (beta == 0 ? 0 : beta * out);
      }
    }
  });
}

// cuBLAS may round the operands, and need not.
int gemmEx(CublasContext* handle, int transposeA, int transposeB, int m, int n, int k, const void* alpha,
           const void* a, int, int lda, const void* b, int, int ldb, const void* beta, void* c, int, int ldc,
           int, int) {
  const auto floats = [](const void* x) { return static_cast<const float*>(x); };
  return gemm(handle, transposeA, transposeB, m, n, k, floats(alpha), floats(a), lda, floats(b), ldb,
              floats(beta), static_cast<float*>(c), ldc);
}

}  // namespace

std::optional<CublasApi> loadCublas(const std::string& file) {
  if (!file.empty()) return std::nullopt;
  return CublasApi{[](CublasContext** handle) { return *handle = new CublasContext, 0; },
                   [](CublasContext* handle) { return delete handle, 0; },
                   [](CublasContext* handle, cudaStream_t stream) { return handle->stream = stream, 0; },
                   [](CublasContext*, int) { return 0; },
                   gemm<float>,
                   gemm<double>,
                   gemmEx};
}

}  // namespace lw::cuda
