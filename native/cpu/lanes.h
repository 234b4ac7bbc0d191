#pragma once

#include <array>

namespace lw::speech {
// Each instruction set needs copies of its own, or the linker would share one among them.
inline namespace LW_ISA {

constexpr double kPi = 3.14159265358979323846;

// One value from each of several items, such as frames, that all take the same steps. Loops over lanes
// compile to vector instructions on any processor, with no shuffles.
constexpr int kLanes = 8;
struct alignas(32) Lanes {
  std::array<float, kLanes> of{};
};

template <typename Combine>
inline Lanes eachLane(const Lanes& a, const Lanes& b, const Combine& combine) {
  Lanes result;
  for (int lane = 0; lane < kLanes; ++lane) result.of[lane] = combine(a.of[lane], b.of[lane]);
  return result;
}
inline Lanes operator+(const Lanes& a, const Lanes& b) {
  return eachLane(a, b, [](float x, float y) { return x + y; });
}
inline Lanes operator-(const Lanes& a, const Lanes& b) {
  return eachLane(a, b, [](float x, float y) { return x - y; });
}
inline Lanes operator*(const Lanes& a, const Lanes& b) {
  return eachLane(a, b, [](float x, float y) { return x * y; });
}
inline Lanes operator*(const Lanes& a, float factor) {
  return eachLane(a, a, [factor](float x, float) { return x * factor; });
}

}  // namespace LW_ISA
}  // namespace lw::speech
