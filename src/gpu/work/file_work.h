#pragma once

#include "gpu/descriptors/samples.h"
#include "gpu/schedule/file_memory.h"
#include "gpu/work/host_coders.h"
#include "operation/operation.h"

namespace jetpeg::gpu {

// Takes a group's file to the blocks of coefficients that its operations use. The device decodes
// the scans if it can. Otherwise the host decodes the blocks or, for rare kinds, even the pixels.
class FileWork {
 public:
  // The parser stands at the first scan, and may move on. Throws if a later scan is bad.
  FileWork(Parser& parser, std::span<const Operation> operations, const FileMemory& files);
  FileWork(const FileWork&) = delete;
  FileWork& operator=(const FileWork&) = delete;
  ~FileWork() = default;

  [[nodiscard]] uint32_t device_scan_count() const { return static_cast<uint32_t>(scans_.size()); }
  // Whether the host makes the pixels, so that the device has no blocks.
  [[nodiscard]] bool is_left_to_host() const { return is_left_to_host_; }
  // What the device fetches itself, to the start of the group's share of the zone kFetched.
  [[nodiscard]] PinnedBytes fetched() const { return fetched_; }

  void describe(ArenaShare& arena);
  [[nodiscard]] const BlockSources& blocks() const { return blocks_; }

  void decode_blocks_on_host(ArenaShare& arena, HostCoders& coders);
  void decode_pixels_on_host(std::span<const Plan* const> plans, HostCoders& coders);

  // Whether there will be a warning, whatever the device finds. Ask after the host's decoding.
  [[nodiscard]] bool is_sure_to_warn() const noexcept;

  // Also adds what the kernels counted.
  ScanReport report(const ScanState* states, jetpeg_counters& counters);

 private:
  [[nodiscard]] Parser parser_at_start() const { return Parser(parser_.file(), parser_.options()); }

  Parser& parser_;
  Plan needs_;  // of all operations together
  bool is_left_to_host_ = false;
  ScanExcerpt excerpt_;
  std::vector<DeviceScan> scans_;
  PinnedBytes fetched_;
  BlockSources blocks_{};
  ScanReport host_report_;
};

}  // namespace jetpeg::gpu
