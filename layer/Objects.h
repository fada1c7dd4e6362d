// What the layer knows of the program's OpenCL objects. The program keeps its drivers' own handles.

#pragma once

#include <shared_mutex>
#include <unordered_map>

#include "Abi.h"
#include "Build.h"

namespace weft::layer {

struct Storage;
struct Ledger;

struct Queue {
  cl_context Context = nullptr;
  cl_device_id Device = nullptr;
  bool IsInOrder = true;
  /// Each enqueue shares it, and a launch that the layer runs itself has it alone.
  std::shared_mutex Turn;
  /// The number of commands so far, and how many of the first are known to have ended.
  std::atomic<uint64_t> Issued = 0, Ended = 0;
  /// For the layer's commands on the same device and context; made on first need.
  Held<cl_command_queue> Own;
};

/// A buffer or a sub-buffer.
struct Buffer {
  std::shared_ptr<Storage> Root;
  Range Part;
};

struct Program {
  std::string Text;
  std::shared_ptr<Build> Built;
};

struct Kernel {
  std::string Name;
  /// Null if the program was not built from source in one step.
  std::shared_ptr<Build> Built;
  Ledger *Timings = nullptr;
  /// For each argument: the size that was given, if it is set, and its bytes, if it has any.
  std::vector<std::optional<size_t>> Sizes;
  std::vector<std::string> Values;

  /// Whether it comes from Weft's runtime, which does its own placement.
  [[nodiscard]] bool isWefts() const { return Name == abi::KernelName; }
  /// The handle in an argument that has a handle's size; else null.
  [[nodiscard]] cl_mem handleIn(unsigned Argument) const;
};

/// The marker that the program holds in place of a launch's event. Its times are in nanoseconds
/// before the marker was queued.
struct StandIn {
  int64_t Queued, Start, End;
};

template <class Handle, class State> class Table {
public:
  void add(Handle Key, std::shared_ptr<State> Value) {
    Entry Old{std::move(Value), 1};
    const std::scoped_lock Hold(Lock);
    std::swap(Entries[Key], Old);
  }

  /// Null for an object that the layer does not know.
  std::shared_ptr<State> find(Handle Key) const {
    const std::scoped_lock Hold(Lock);
    const auto Found = Entries.find(Key);
    return Found == Entries.end() ? nullptr : Found->second.Value;
  }

  void retain(Handle Key) {
    const std::scoped_lock Hold(Lock);
    if (const auto Found = Entries.find(Key); Found != Entries.end())
      ++Found->second.References;
  }

  void release(Handle Key) {
    // Its destructor calls drivers, and they may call back, so it runs without the lock.
    typename decltype(Entries)::node_type Last;
    const std::scoped_lock Hold(Lock);
    if (const auto Found = Entries.find(Key);
        Found != Entries.end() && --Found->second.References == 0)
      Last = Entries.extract(Found);
  }

private:
  struct Entry {
    std::shared_ptr<State> Value;
    size_t References = 0;
  };
  mutable std::mutex Lock;
  std::unordered_map<Handle, Entry> Entries;
};

struct Objects {
  Table<cl_command_queue, Queue> Queues;
  Table<cl_mem, Buffer> Buffers;
  Table<cl_program, Program> Programs;
  Table<cl_kernel, Kernel> Kernels;
  Table<cl_event, StandIn> StandIns;

  /// While any of these is under way, earlier commands may be waiting for the program itself, and
  /// the layer must not wait for them.
  std::atomic<int64_t> OpenUserEvents = 0, OpenCallbacks = 0;
  /// The device of the program's first queue, and whether a later one is on another.
  std::atomic<cl_device_id> FirstDevice = nullptr;
  std::atomic<bool> UsesSeveralDevices = false;
  /// If not null, why the layer can no longer tell what the program's commands do.
  std::atomic<const char *> Blindness = nullptr;
};

/// Never destroyed: the program may call OpenCL from its own destructors.
Objects &objects();

/// Null if the handle is no queue. Also for a queue that was made behind the layer's back.
std::shared_ptr<Queue> queueOf(cl_command_queue Handle);

} // namespace weft::layer
