#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "common/device.h"

namespace lw::test {

enum class CaseSize { kSmall, kLarge, kHuge };

struct Backend {
  std::string name;
  std::function<std::unique_ptr<Device>()> open;
  CaseSize largestCase = CaseSize::kHuge;
  std::function<void()> beforeEachTest = [] {};
};

// Every back end of this program that this machine can run.
const std::vector<Backend>& backends();

}  // namespace lw::test
