#include "binding/mpi_functions.h"

#include "binding/values.h"
#include "common/open_mpi.h"

namespace lw::binding {
namespace {

using Call = const Napi::CallbackInfo&;

Napi::Value mpiStart(Call call) {
  return guarded(call.Env(), "mpiStart", [&] {
    Napi::Object place = Napi::Object::New(call.Env());
    place.Set("rank", OpenMpi::instance().rank());
    place.Set("ranks", OpenMpi::instance().ranks());
    return place;
  });
}

Napi::Value mpiAllReduce(Call call) {
  return guarded(call.Env(), "mpiAllReduce", [&] {
    if (holdsDoubles(call[0])) return OpenMpi::instance().allReduce(toSpan<double>(call[0], "the values"));
    OpenMpi::instance().allReduce(toSpan<float>(call[0], "the values"));
  });
}

Napi::Value mpiAllGather(Call call) {
  return guarded(call.Env(), "mpiAllGather", [&] {
    Napi::Array everyones = Napi::Array::New(call.Env());
    OpenMpi::instance().allGather(
        toSpan<const uint8_t>(call[0], "the bytes"), [&](Span<const uint8_t> bytes) {
          everyones.Set(everyones.Length(), Napi::Buffer<uint8_t>::Copy(call.Env(), bytes.data, bytes.size));
        });
    return everyones;
  });
}

Napi::Value mpiFinish(Call call) {
  return guarded(call.Env(), "mpiFinish", [] { OpenMpi::instance().finish(); });
}

}  // namespace

void exportMpiFunctions(Napi::Env env, Napi::Object exports) {
  exports.Set("mpiStart", Napi::Function::New(env, mpiStart));
  exports.Set("mpiAllReduce", Napi::Function::New(env, mpiAllReduce));
  exports.Set("mpiAllGather", Napi::Function::New(env, mpiAllGather));
  exports.Set("mpiFinish", Napi::Function::New(env, mpiFinish));
}

}  // namespace lw::binding
