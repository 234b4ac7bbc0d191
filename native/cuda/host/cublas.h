// cuBLAS comes with the toolkit and not with the driver, so it is loaded at run time if it is there.
#pragma once

#include <optional>

#include "cuda/cuda_device.h"
#include "cuda/host/stream.h"

namespace lw::cuda {

// The few entry points of cublas_api.h that are used. Its enums are ints, and a status of 0 is success.
struct CublasApi {
  using Handle = struct CublasContext*;
  template <typename T>
  using Gemm = int (*)(Handle, int transposeA, int transposeB, int m, int n, int k, const T* alpha,
                       const T* a, int lda, const T* b, int ldb, const T* beta, T* c, int ldc);

  int (*create)(Handle*);
  int (*destroy)(Handle);
  int (*setStream)(Handle, cudaStream_t);
  int (*setMathMode)(Handle, int mode);
  Gemm<float> sgemm;
  Gemm<double> dgemm;
  int (*gemmEx)(Handle, int transposeA, int transposeB, int m, int n, int k, const void* alpha, const void* a,
                int typeA, int lda, const void* b, int typeB, int ldb, const void* beta, void* c, int typeC,
                int ldc, int computeType, int algorithm);
};

// From `file`, or from the system's library path if that is empty.
std::optional<CublasApi> loadCublas(const std::string& file);

class Cublas {
 public:
  // Null if it is turned off or not found. A file that was named must load.
  static std::unique_ptr<Cublas> open(const Options& options, Stream& stream);
  Cublas(const CublasApi& api, bool allowsTf32, Stream& stream);

  const char* describe() const {
    return usesBfloat16 ? "cuBLAS with bfloat16" : allowsTf32_ ? "cuBLAS with TF32" : "cuBLAS";
  }
  // No dimension may be 0.
  void matmul(const Tensor& a, bool transposeA, const Tensor& b, bool transposeB, const Tensor& out,
              bool accumulate);

  bool usesBfloat16 = false;

 private:
  const CublasApi api_;
  const bool allowsTf32_;
  std::unique_ptr<CublasContext, int (*)(CublasApi::Handle)> handle_;
};

}  // namespace lw::cuda
