// Runs a block's threads as fibers. Each goes on until it has to wait, and a warp that has met goes first, so
// threads drift as far apart as the barriers let them and a missing barrier shows.
#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <vector>

#include "common/error.h"
#include "tests/emulator/emulator.h"

dim3 threadIdx, blockIdx, blockDim, gridDim;

// Saves the registers that a call must keep (x86-64, System V) and changes stacks. swapcontext would also
// make a system call, which costs thirty times as much.
extern "C" void lwSwitchStack(void** saved, void* next);
asm(R"(
  .pushsection .text
  .globl lwSwitchStack
  .hidden lwSwitchStack
  .type lwSwitchStack, @function
lwSwitchStack:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  pop %rax
  jmp *%rax
  .popsection
)");

namespace lw::emulator {
namespace {

constexpr unsigned kMostThreads = 1024, kWarpSize = 32;
// Not a power of two, so that the tops of the stacks fall in different cache sets.
constexpr size_t kStackBytes = (64 << 10) + 448;
constexpr int kSavedRegisters = 6;

struct Fiber {
  void* stackPointer;
  dim3 index;
  unsigned number;
};

struct Meeting {
  std::vector<Fiber*> waiting;
  int line = 0;
};

struct Warp : Meeting {
  // A lane may bring its next value before the others have read its last.
  uint64_t values[2][kWarpSize];
  unsigned turn = 0;
};

alignas(16) char stacks[kMostThreads][kStackBytes];
std::array<Fiber, kMostThreads> fibers;
std::array<Warp, kMostThreads / kWarpSize> warps;
Meeting barrier;
std::vector<Fiber*> ready;  // the last runs next
Fiber* current;
void* launcher;
const std::function<void()>* body;
unsigned threadCount, unfinished;
std::string fault;
std::minstd_rand lots;

template <typename Iterator>
void arrange(Iterator first, Iterator end) {
  if (settings().order == Order::kDescending) std::reverse(first, end);
  if (settings().order != Order::kShuffled) return;
  for (auto count = end - first; count > 1; --count)
    std::iter_swap(first + count - 1, first + (uint64_t{lots()} * count >> 31));
}

void runNext(void** saved) {
  if (ready.empty()) return lwSwitchStack(saved, launcher);
  current = ready.back();
  ready.pop_back();
  threadIdx = current->index;
  if (saved != &current->stackPointer) lwSwitchStack(saved, current->stackPointer);
}

void stop(const char* why) {
  fault = why;
  ready.clear();
  runNext(&current->stackPointer);
}

void startThread() {
  (*body)();
  --unfinished;
  runNext(&current->stackPointer);
}

// Returns whether this thread is the last to come.
bool arrive(Meeting& meeting, unsigned expected, int line) {
  if (!meeting.waiting.empty() && meeting.line != line)
    stop("threads wait for each other at different places");
  meeting.line = line;
  meeting.waiting.push_back(current);
  if (meeting.waiting.size() < expected) return false;
  const size_t first = ready.size();
  ready.insert(ready.end(), meeting.waiting.rbegin(), meeting.waiting.rend());
  if (settings().order == Order::kShuffled) arrange(ready.begin() + first, ready.end());
  meeting.waiting.clear();
  return true;
}

void runBlock() {
  for (unsigned number = threadCount; number-- > 0;) {
    // As if startThread had just been called: a return address below a 16-byte boundary.
    void** const top = reinterpret_cast<void**>(stacks[number] + kStackBytes);
    top[-1] = nullptr;
    top[-2] = reinterpret_cast<void*>(startThread);
    fibers[number].stackPointer = top - 2 - kSavedRegisters;
    ready.push_back(&fibers[number]);
  }
  arrange(ready.begin(), ready.end());
  unfinished = threadCount;
  runNext(&launcher);
  if (unfinished == 0) return;
  if (fault.empty()) fault = "threads wait for others that never come";
  barrier.waiting.clear();
  for (Warp& warp : warps) warp.waiting.clear();
}

}  // namespace

unsigned laneIndex() { return current->number % kWarpSize; }

void meetBlock(int line) {
  arrive(barrier, threadCount, line);
  runNext(&current->stackPointer);
}

const uint64_t* meetWarp(unsigned mask, uint64_t value, int line) {
  if (mask != ~0U) stop("only whole warps can meet");
  Warp& warp = warps[current->number / kWarpSize];
  uint64_t* const values = warp.values[warp.turn];
  values[laneIndex()] = value;
  if (arrive(warp, kWarpSize, line)) warp.turn ^= 1;
  runNext(&current->stackPointer);
  return values;
}

std::string runGrid(dim3 blocks, dim3 threads, const std::function<void()>& thread) {
  gridDim = blocks;
  blockDim = threads;
  body = &thread;
  fault.clear();
  threadCount = threads.x * threads.y;
  for (unsigned number = 0; number < threadCount; ++number)
    fibers[number] = {nullptr, dim3(number % threads.x, number / threads.x, 0), number};
  std::vector<size_t> order(size_t{blocks.x} * blocks.y);
  std::iota(order.begin(), order.end(), 0);
  arrange(order.begin(), order.end());
  for (const size_t block : order) {
    blockIdx = dim3(block % blocks.x, block / blocks.x, 0);
    runBlock();
    if (!fault.empty()) return concat(fault, " in block (", blockIdx.x, ", ", blockIdx.y, ')');
  }
  return "";
}

}  // namespace lw::emulator
