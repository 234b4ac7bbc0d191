#include "binding/reader_functions.h"

#include <optional>
#include <unordered_map>

#include "binding/values.h"
#include "cpu/row_table.h"

namespace lw::binding {
namespace {

int32_t toInt(Napi::Value value, const char* name) {
  return static_cast<int32_t>(toCount(value, name, INT32_MAX));
}

// A Float32Array or an Int32Array.
Span<int32_t> toWords(Napi::Value value, const char* name) {
  if (value.IsTypedArray() && value.As<Napi::TypedArray>().TypedArrayType() == napi_float32_array)
    return toSpan<int32_t, float>(value, name);
  return toSpan<int32_t>(value, name);
}

class RowTable : public Napi::ObjectWrap<RowTable> {
 public:
  explicit RowTable(const Napi::CallbackInfo& call) : ObjectWrap(call) {
    guarded(call.Env(), "RowTable", [&] {
      table_.emplace(toInt(call[0], "ids"), toInt(call[1], "dim"), toInt(call[2], "before"),
                     toInt(call[3], "after"));
    });
  }

  static Napi::Function define(Napi::Env env) {
    return DefineClass(env, "RowTable",
                       {InstanceMethod("set", &RowTable::set), InstanceMethod("clear", &RowTable::clear),
                        InstanceMethod("gather", &RowTable::gather)});
  }

 private:
  Napi::Value set(const Napi::CallbackInfo& call) {
    return guarded(call.Env(), "RowTable.set", [&] {
      const int32_t id = toInt(call[0], "id");
      const Span<int32_t> values = toWords(call[1], "values");
      table_->set(id, {values.data, values.size});
      borrowed_[id] = Napi::Persistent(call[1].As<Napi::Object>());
    });
  }

  void clear(const Napi::CallbackInfo&) {
    for (const auto& [id, array] : borrowed_) table_->forget(id);
    borrowed_.clear();
  }

  Napi::Value gather(const Napi::CallbackInfo& call) {
    return guarded(call.Env(), "RowTable.gather", [&] {
      table_->gather(toSpan<const int32_t>(call[0], "ids"), toSpan<const int32_t>(call[1], "frames"),
                     toWords(call[2], "out"));
    });
  }

  std::optional<cpu::RowTable> table_;
  // Keeps alive the arrays that the table points into.
  std::unordered_map<int32_t, Napi::ObjectReference> borrowed_;
};

Napi::Value firstNotFinite(const Napi::CallbackInfo& call) {
  return guarded(call.Env(), "firstNotFinite", [&] {
    return static_cast<double>(cpu::firstNotFinite(toSpan<const float>(call[0], "values")));
  });
}

}  // namespace

void exportReaderFunctions(Napi::Env env, Napi::Object exports) {
  exports.Set("RowTable", RowTable::define(env));
  exports.Set("firstNotFinite", Napi::Function::New(env, firstNotFinite));
}

}  // namespace lw::binding
