#include <vector>

#include "cuda/host/cublas.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace lw::cuda {
namespace {

// A library stays loaded: cuBLAS has exit handlers of its own.
#ifdef _WIN32
const std::vector<std::string> kUsualFiles = {"cublas64_13.dll", "cublas64_12.dll"};
void* openLibrary(const std::string& file) { return LoadLibraryA(file.c_str()); }
auto symbolOf(void* library, const char* name) { return GetProcAddress(static_cast<HMODULE>(library), name); }
#else
const std::vector<std::string> kUsualFiles = {"libcublas.so.13", "libcublas.so.12",
                                              "/usr/local/cuda/lib64/libcublas.so"};
void* openLibrary(const std::string& file) { return dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL); }
void* symbolOf(void* library, const char* name) { return dlsym(library, name); }
#endif

}  // namespace

std::optional<CublasApi> loadCublas(const std::string& file) {
  for (const std::string& candidate : file.empty() ? kUsualFiles : std::vector{file}) {
    void* const library = openLibrary(candidate);
    const auto find = [&](auto& function, const char* name) {
      function = reinterpret_cast<std::remove_reference_t<decltype(function)>>(symbolOf(library, name));
      return function != nullptr;
    };
    CublasApi api{};
    if (library && find(api.create, "cublasCreate_v2") && find(api.destroy, "cublasDestroy_v2") &&
        find(api.setStream, "cublasSetStream_v2") && find(api.setMathMode, "cublasSetMathMode") &&
        find(api.sgemm, "cublasSgemm_v2") && find(api.dgemm, "cublasDgemm_v2") &&
        find(api.gemmEx, "cublasGemmEx"))
      return api;
  }
  return std::nullopt;
}

}  // namespace lw::cuda
