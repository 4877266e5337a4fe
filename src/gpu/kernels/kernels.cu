// Every kernel, in the subset that CUDA and OpenCL C 1.2 share. docs/architecture.md explains how
// they fit together.
#include "gpu/kernels/assemble.h"
#include "gpu/kernels/blocks.h"
#include "gpu/kernels/buffers.h"
#include "gpu/kernels/dc.h"
#include "gpu/kernels/forward.h"
#include "gpu/kernels/planes.h"
#include "gpu/kernels/prepare.h"
#include "gpu/kernels/repair.h"
#include "gpu/kernels/resize.h"
#include "gpu/kernels/rows.h"
#include "gpu/kernels/synchronise.h"
#include "gpu/kernels/unstuff.h"
