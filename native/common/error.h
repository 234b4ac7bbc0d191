#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace lw {

// A device that is missing, out of memory or failing. Users see the message, so it offers a way out.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <typename... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

// Refuses an argument. The message is only put together on failure.
template <typename... Parts>
inline void require(bool holds, const Parts&... message) {
  if (!holds) throw std::invalid_argument(concat(message...));
}

}  // namespace lw
