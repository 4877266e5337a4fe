#include "driver/call.h"

#include <new>

namespace jetpeg::emulator {
namespace {

CUresult injected_result(const char* name) {
  if (!state.audit) return CUDA_SUCCESS;
  Report& report = state.audit->report;
  const size_t index = report.calls.size();
  report.calls.emplace_back(name);
  const std::optional<InjectedFault>& fault = state.injected_fault;
  if (!fault || index < fault->call || (index > fault->call && !fault->lasts)) return CUDA_SUCCESS;
  if (index == fault->call) report.failed_call = name;
  if (fault->lasts) {
    state.scheduler.abandon();
    state.audit->end_all();
  }
  return fault->result;
}

void check_thread(unsigned traits) {
  // After a fault, it is right to try to wait and to free even if the context cannot be made
  // current.
  if ((traits & kGivesBack) != 0 && state.audit && !state.audit->report.failed_call.empty()) return;
  const bool has_context = state.references[current_context()] > 0;
  constexpr std::string_view kNoContext = "no live context is current";
  if ((traits & kReachesCard) != 0) require(has_context, kNoContext, CUDA_ERROR_INVALID_CONTEXT);
  if ((traits & kWantsContext) != 0) expect(has_context, kNoContext);
  if ((traits & kSpoilsCaptures) != 0 && state.capturing != nullptr) {
    require(is_capture_mode_relaxed(), "it spoils a graph's capture");
  }
}

CUresult attempt(const char* name, unsigned traits, const std::function<void()>& body) {
  const auto card_fault = [&] {
    return (traits & kReachesCard) != 0 ? state.card_fault : CUDA_SUCCESS;
  };
  CUresult result = injected_result(name);
  if (result == CUDA_SUCCESS) result = card_fault();
  if (result != CUDA_SUCCESS && (traits & kGivesBack) == 0) return result;
  try {
    check_thread(traits);
    body();
  } catch (const Refusal& refusal) {
    return refusal.result;
  } catch (const std::bad_alloc&) {
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  // A wait tells of a fault in the work that it has run. A launch returns too early for that.
  return result == CUDA_SUCCESS && (traits & kGivesBack) != 0 ? card_fault() : result;
}

}  // namespace

CUresult call(const char* name, unsigned traits, const std::function<void()>& body) {
  const std::scoped_lock lock(mutex);
  if (!state.options.prints_counts || (traits & kReachesCard) == 0) {
    return attempt(name, traits, body);
  }
  const double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
  const CUresult result = attempt(name, traits, body);
  ++state.tally.calls;
  state.tally.call_seconds += seconds_on(CLOCK_THREAD_CPUTIME_ID) - start;
  return result;
}

}  // namespace jetpeg::emulator
