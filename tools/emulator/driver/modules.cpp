// The calls that load kernels and launch them.
#include <algorithm>
#include <cstring>

#include "driver/call.h"
#include "driver/streams.h"
#include "machine/launch.h"
#include "ptx/syntax.h"
#include "ptx/translate.h"

namespace jetpeg::emulator {
namespace {

constexpr uint32_t kMostThreads = 1024;

std::string digest_of(std::string_view ptx) {
  return std::to_string(std::hash<std::string_view>()(ptx));
}

std::string_view read_fatbin(const void* image) {
  struct Header {
    uint32_t magic;
    uint16_t version, size;
    uint64_t payload_size;
  } header{};
  expect(reinterpret_cast<uintptr_t>(image) % alignof(Header) == 0, "the image is misaligned");
  std::memcpy(&header, image, sizeof header);
  require(header.magic == 0xBA55ED50, "the image is not a fatbin", CUDA_ERROR_INVALID_IMAGE);
  return {static_cast<const char*>(image) + header.size, header.payload_size};
}

// Each text is translated once, however many contexts load it.
const Program& program_in(const void* image) try {
  static auto& programs = *new std::map<std::string, Program>;
  const std::string_view ptx = find_ptx(read_fatbin(image));
  const std::string digest = digest_of(ptx);
  require(state.options.ptx_digest.empty() || state.options.ptx_digest == digest,
          "the command loads other PTX than that of BINARY", CUDA_ERROR_INVALID_IMAGE);
  if (!programs.contains(digest)) programs.emplace(digest, translate(ptx));
  return programs.at(digest);
} catch (const PtxError& error) {
  refuse_call(error.what(), CUDA_ERROR_INVALID_PTX);
}

Module load_module(const void* image) {
  Module module = {current_context(), &program_in(image), std::make_shared<Memory>()};
  for (const Variable& variable : module.program->variables) {
    uint8_t* bytes = module.variables->add(variable.address, variable.size).bytes;
    std::fill_n(bytes, variable.size, 0);
    std::ranges::copy(variable.initial, bytes);
  }
  for (const Kernel& kernel : module.program->kernels) state.tally.add_kernel(kernel);
  return module;
}

// The audit takes a kernel to use all of each allocation that an argument points into.
Footprint footprint_of(const Launch& launch) {
  Footprint footprint;
  for (const std::vector<uint8_t>& argument : launch.arguments) {
    CUdeviceptr address = 0;
    if (argument.size() == sizeof address) std::memcpy(&address, argument.data(), sizeof address);
    const Region* region = state.memory.find(address, 1);
    if (region != nullptr) footprint.on_device.push_back(region->address);
  }
  return footprint;
}

void run_kernel(const Launch& launch, const Module& module) try {
  Counts& counts = state.tally.add_launch(*launch.kernel);
  run(launch,
      {state.memory, *module.variables, module.context, state.machine.reaches_pageable_memory},
      state.options.prints_counts ? &counts : nullptr);
} catch (const Fault& fault) {
  throw Fault{fault.kind, launch.kernel->name + ", " + fault.message};
}

void launch_kernel(CUfunction handle, uint32_t blocks, uint32_t threads, void** arguments,
                   CUstream stream) {
  const Function& function = state.find(state.functions, handle);
  const Kernel& kernel = *function.kernel;
  const uint32_t declared = kernel.declared_threads;
  require(function.context == current_context(), "the kernel is of another context");
  require(blocks != 0 && blocks <= INT32_MAX, "the grid is empty or too large");
  require(threads != 0 && threads <= (declared != 0 ? declared : kMostThreads),
          "the block is empty or too large for the kernel");
  expect(threads == declared, "the block is not of the size that the kernel declares");
  Launch launch = {&kernel, blocks, threads, {}, state.options.is_reversed};
  for (const Variable& parameter : kernel.parameters) {
    const auto* bytes = static_cast<const uint8_t*>(*arguments++);
    launch.arguments.emplace_back(bytes, bytes + parameter.size);
  }
  enqueue({0, kernel.name, stream, 0, 0, blocks, launch.arguments}, footprint_of(launch),
          [launch, module = state.find(state.modules, function.module)] {
            run_kernel(launch, module);
          });
}

}  // namespace

std::string check_ptx(std::string_view binary) {
  const std::string_view ptx = find_ptx(binary);
  translate(ptx);
  return digest_of(ptx);
}

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return call(__func__, kReachesCard | kSpoilsCaptures,
              [&] { *module = state.add(state.modules, load_module(image)); });
}

CUresult cuModuleUnload(CUmodule module) {
  return call(__func__, kReachesCard | kSpoilsCaptures | kGivesBack, [&] {
    state.destroy(state.modules, module);
    std::erase_if(state.functions,
                  [&](const auto& entry) { return entry.second.module == module; });
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule handle, const char* name) {
  return call(__func__, kWantsContext, [&] {
    const Module& module = state.find(state.modules, handle);
    const std::vector<Kernel>& kernels = module.program->kernels;
    const auto kernel = std::ranges::find(kernels, name, &Kernel::name);
    require(kernel != kernels.end(), std::string(name) + " is not in the fatbin",
            CUDA_ERROR_NOT_FOUND);
    *function = state.add(state.functions, Function{module.context, handle, &*kernel});
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** arguments, void** extra) {
  return call(__func__, kReachesCard, [&] {
    require(grid_y == 1 && grid_z == 1 && block_y == 1 && block_z == 1,
            "not implemented: several dimensions", CUDA_ERROR_NOT_SUPPORTED);
    require(shared_bytes == 0 && extra == nullptr,
            "not implemented: dynamic shared memory, or packed arguments",
            CUDA_ERROR_NOT_SUPPORTED);
    launch_kernel(function, grid_x, block_x, arguments, stream);
  });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

}  // namespace jetpeg::emulator
