#include "common/thread_pool.h"

#include <chrono>
#include <utility>

#if defined(__x86_64__) || defined(_M_X64)
#include <xmmintrin.h>
#define LW_X86 1
#endif

namespace lw {
namespace {

// Kernels follow each other within microseconds, and waking a sleeping thread takes tens of them.
constexpr auto kSpinTime = std::chrono::microseconds(200);

// Denormals, which saturated sigmoids and decaying optimiser state produce, slow x86 arithmetic many times
// over. JavaScript shares the calling thread and must keep them, so the mode is restored.
class FlushDenormals {
#ifdef LW_X86
 public:
  FlushDenormals() { _mm_setcsr(saved_ | kFlushToZero | kDenormalsAreZero); }
  ~FlushDenormals() { _mm_setcsr(saved_); }

 private:
  static constexpr unsigned kFlushToZero = 0x8000, kDenormalsAreZero = 0x40;
  const unsigned saved_ = _mm_getcsr();
#endif
};

}  // namespace

ThreadPool::ThreadPool(int threads) {
  for (int index = 1; index < threads; ++index) workers_.emplace_back([this] { work(); });
}

ThreadPool::~ThreadPool() {
  {
    std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::run(int64_t count, const void* context, Call call) {
  [[maybe_unused]] const FlushDenormals flush;
  if (count <= 1 || workers_.empty()) {
    for (int64_t index = 0; index < count; ++index) call(context, index);
    return;
  }
  context_ = context;
  call_ = call;
  count_ = count;
  unfinished_ = count;
  untaken_ = count;
  if (sleepers_ > 0) {
    std::lock_guard lock(mutex_);
    wake_.notify_all();
  }
  takeTasks();
  while (unfinished_ > 0) std::this_thread::yield();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadPool::takeTasks() {
  for (int64_t left = untaken_; left > 0;) {
    if (!untaken_.compare_exchange_weak(left, left - 1)) continue;
    // Holding an unfinished task keeps `run` from returning, so the fields below are this task's.
    try {
      call_(context_, count_ - left);
    } catch (...) {
      std::lock_guard lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
    --unfinished_;
    left = untaken_;
  }
}

void ThreadPool::work() {
  [[maybe_unused]] const FlushDenormals flush;
  const auto isWanted = [this] { return untaken_ > 0 || stopping_; };
  while (!stopping_) {
    takeTasks();
    const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
    while (!isWanted() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
    if (isWanted()) continue;
    std::unique_lock lock(mutex_);
    ++sleepers_;
    wake_.wait(lock, isWanted);
    --sleepers_;
  }
}

}  // namespace lw
