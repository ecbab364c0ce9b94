#pragma once

#include <memory>
#include <optional>

#include "support/json_fwd.h"

namespace wattsplit::jobs {

/// The processes that mpirun or srun started, and JSON messages between them. Only the thread that joined may use it.
class Cluster {
 public:
  /// Null unless this process is one of several MPI ranks. Throws InputError if it is, but the build has no MPI.
  static std::unique_ptr<Cluster> join();
  virtual ~Cluster() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  virtual int rank_on_host() const = 0;
  virtual int ranks_on_host() const = 0;

  virtual void send(int rank, const Json& message) = 0;
  /// The rank that sent `message`, or nothing if none is waiting. It never blocks, since MPI would spin on a core.
  virtual std::optional<int> receive(Json& message) = 0;

  /// Ends every rank with this exit status.
  virtual void abort(int status) = 0;
};

}  // namespace wattsplit::jobs
