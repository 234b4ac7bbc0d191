// Reads JavaScript values, refusing any of the wrong kind, and turns C++ exceptions into JavaScript errors.
#pragma once

#include <napi.h>

#include <cmath>
#include <initializer_list>
#include <new>
#include <type_traits>

#include "common/error.h"
#include "common/tensor.h"

namespace lw::binding {

// Runs the body of the exported function `name`.
template <typename Body>
Napi::Value guarded(Napi::Env env, const char* name, const Body& body) {
  const auto deviceError = [&](const std::string& message) {
    Napi::Error error = Napi::Error::New(env, message);
    error.Set("code", "ERR_DEVICE");
    return error;
  };
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return env.Undefined();
    } else {
      return Napi::Value::From(env, body());
    }
  } catch (const DeviceError& error) {
    throw deviceError(error.what());
  } catch (const std::bad_alloc&) {
    throw deviceError(concat("Out of memory in ", name, ". Use a smaller minibatch or shorter utterances."));
  } catch (const std::exception& error) {
    throw Napi::RangeError::New(env, concat(name, ": ", error.what(), "."));
  }
}

inline bool isAbsent(Napi::Value value) { return value.IsNull() || value.IsUndefined(); }

inline double toNumber(Napi::Value value, const char* name) {
  require(value.IsNumber(), name, " must be a number");
  return value.As<Napi::Number>().DoubleValue();
}

constexpr int64_t kMaxSafeInteger = (int64_t{1} << 53) - 1;

inline int64_t toCount(double number, const char* name, int64_t most = kMaxSafeInteger) {
  require(number >= 0 && number <= most && number == std::floor(number), name, " is ", number,
          " but must be a whole number from 0 to ", most);
  return static_cast<int64_t>(number);
}

inline int64_t toCount(Napi::Value value, const char* name, int64_t most = kMaxSafeInteger) {
  return toCount(toNumber(value, name), name, most);
}

inline bool toBoolean(Napi::Value value, const char* name) {
  require(value.IsBoolean(), name, " must be true or false");
  return value.As<Napi::Boolean>().Value();
}

inline std::string toString(Napi::Value value, const char* name) {
  require(value.IsString(), name, " must be a string");
  return value.As<Napi::String>().Utf8Value();
}

// `names` lists the enum's members in order.
template <typename Enum>
Enum toEnum(Napi::Value value, const char* name, std::initializer_list<const char*> names) {
  const std::string text = toString(value, name);
  for (const auto* known = names.begin(); known != names.end(); ++known) {
    if (text == *known) return static_cast<Enum>(known - names.begin());
  }
  throw std::invalid_argument(concat(name, " cannot be \"", text, '"'));
}

template <typename Scalar>
constexpr napi_typedarray_type typedArrayType() {
  if (std::is_same_v<Scalar, float>) return napi_float32_array;
  if (std::is_same_v<Scalar, double>) return napi_float64_array;
  return std::is_same_v<Scalar, int32_t> ? napi_int32_array : napi_uint8_array;
}

inline bool holdsDoubles(Napi::Value value) {
  return value.IsTypedArray() && value.As<Napi::TypedArray>().TypedArrayType() == napi_float64_array;
}

// Borrows a typed array of Scalar as elements of T, each one or more scalars. Null gives an absent span.
template <typename T, typename Scalar = std::remove_const_t<T>>
Span<T> toSpan(Napi::Value value, const char* name) {
  if (isAbsent(value)) return {};
  napi_typedarray_type type;
  size_t length = 0;
  void* data = nullptr;
  const bool isTyped = value.IsTypedArray() && napi_get_typedarray_info(value.Env(), value, &type, &length,
                                                                        &data, nullptr, nullptr) == napi_ok;
  require(isTyped && type == typedArrayType<Scalar>(), name, " is not the right kind of typed array");
  constexpr size_t scalars = sizeof(T) / sizeof(Scalar);
  require(length % scalars == 0, name, " must hold groups of ", scalars);
  // An empty array may have no address, but must not pass for an absent one.
  static std::remove_const_t<T> nothing;
  return {length > 0 ? static_cast<T*>(data) : &nothing, static_cast<int64_t>(length / scalars)};
}

// An object's properties, read by name.
class Fields {
 public:
  Fields(Napi::Value value, const char* name) : object_(value.As<Napi::Object>()) {
    require(value.IsObject(), name, " must be an object");
  }

  Napi::Value operator[](const char* name) const { return object_.Get(name); }
  double number(const char* name) const { return toNumber((*this)[name], name); }
  int32_t count(const char* name) const {
    return static_cast<int32_t>(toCount((*this)[name], name, INT32_MAX));
  }
  bool boolean(const char* name) const { return toBoolean((*this)[name], name); }
  Fields fields(const char* name) const { return {(*this)[name], name}; }

  template <typename T, typename Scalar = std::remove_const_t<T>>
  Span<T> span(const char* name) const {
    return toSpan<T, Scalar>((*this)[name], name);
  }

  // Converts each object of an array.
  template <typename Convert>
  auto list(const char* name, const Convert& convert) const {
    const Napi::Value value = (*this)[name];
    require(value.IsArray(), name, " must be an array");
    const auto array = value.As<Napi::Array>();
    std::vector<decltype(convert(*this))> items;
    for (uint32_t index = 0; index < array.Length(); ++index)
      items.push_back(convert(Fields(array.Get(index), name)));
    return items;
  }

 private:
  Napi::Object object_;
};

}  // namespace lw::binding
