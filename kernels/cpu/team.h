#pragma once

#include <memory>
#include <vector>

namespace wattsplit::cpu {

/// The calling thread and its helpers. A kernel on one window lasts a few microseconds, and an OpenMP region costs two
/// of those in system calls; here a share changes hands through one cache line.
class Team {
 public:
  Team();
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  /// Calls body(share) for each share, side by side, and waits for all. Share n goes to the same thread each time,
  /// unless that thread has not begun when the caller is free: so a core that is busy elsewhere holds nothing up.
  template <class Body>
  void share_out(int shares, const Body& body) {
    run(shares, {&body, [](const void* erased, int share) { (*static_cast<const Body*>(erased))(share); }});
  }

 private:
  struct Job {
    const void* body;
    void (*call)(const void* body, int share);
  };
  class Helper;

  void run(int shares, Job job);

  std::vector<std::unique_ptr<Helper>> helpers_;  ///< Each starts when it is first needed.
};

}  // namespace wattsplit::cpu
