/* Stands in for Nsight: NVTX loads it, and it prints each range. */
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>

static nvtxRangeId_t start_range(const char* name) {
  static nvtxRangeId_t count = 0;
  const nvtxRangeId_t range = __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED);
  fprintf(stderr, "start %d %s\n", (int)range, name);
  return range;
}

static void end_range(nvtxRangeId_t range) { fprintf(stderr, "end %d\n", (int)range); }

/* NOLINTNEXTLINE(readability-identifier-naming): NVTX's name */
int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) {
  const NvtxExportTableCallbacks* callbacks = get_table(NVTX_ETID_CALLBACKS);
  NvtxFunctionTable table = NULL;
  unsigned size = 0;
  if (!callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size)) return 0;
  *table[NVTX_CBID_CORE_RangeStartA] = (NvtxFunctionPointer)start_range;
  *table[NVTX_CBID_CORE_RangeEnd] = (NvtxFunctionPointer)end_range;
  return 1;
}
