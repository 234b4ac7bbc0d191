#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace lw {

// Runs numbered tasks on a fixed set of threads, the caller's among them, with denormals flushed to zero.
// Tasks are taken as threads come free, so a result must depend on the task's number and never on its thread.
class ThreadPool {
 public:
  explicit ThreadPool(int threads);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  int threads() const { return static_cast<int>(workers_.size()) + 1; }

  // Calls task(0) to task(count - 1) and waits for them all. Rethrows the first exception. Not reentrant.
  template <typename Task>
  void forEach(int64_t count, const Task& task) {
    run(count, &task,
        [](const void* context, int64_t index) { (*static_cast<const Task*>(context))(index); });
  }

 private:
  using Call = void (*)(const void* context, int64_t index);

  void run(int64_t count, const void* context, Call call);
  void takeTasks();
  void work();

  std::vector<std::thread> workers_;
  std::mutex mutex_;
  std::condition_variable wake_;
  const void* context_ = nullptr;
  Call call_ = nullptr;
  int64_t count_ = 0;
  std::exception_ptr failure_;
  std::atomic<int64_t> untaken_{0};
  std::atomic<int64_t> unfinished_{0};
  std::atomic<int> sleepers_{0};
  std::atomic<bool> stopping_{false};
};

}  // namespace lw
