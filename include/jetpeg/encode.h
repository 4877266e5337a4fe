/* Pixels to JPEG files with libjpeg-turbo's exact bytes, JPEG to JPEG, and decoding a file that is
 * in device memory. Contexts, results, jobs and queues are those of jetpeg.h, and each call has an
 * _async form like jetpeg_decode_async. */
#ifndef JETPEG_ENCODE_H
#define JETPEG_ENCODE_H

#include <jetpeg/jetpeg.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- How a file is written ------------------------------------------------------------------ */

#define JETPEG_MAX_ENCODED_SIDE 65500

enum {
  /* That of YUV pixels, if it is one of these. Grey for Y, 4:4:4 in an RGB file, else 4:2:0. */
  JETPEG_SUBSAMPLING_DEFAULT = 0,
  JETPEG_SUBSAMPLING_444 = 1,
  JETPEG_SUBSAMPLING_422 = 2,
  JETPEG_SUBSAMPLING_420 = 3,
  JETPEG_SUBSAMPLING_440 = 4,
  JETPEG_SUBSAMPLING_411 = 5,
  JETPEG_SUBSAMPLING_GRAY = 6
};

/* On CUDA and OpenCL the first two leave the entropy coding to the host's threads. A call with a
 * queue then returns only once such a file is in device memory. */
enum {
  JETPEG_OPTIMIZE = 1 << 0,    /* Huffman tables made for the image */
  JETPEG_PROGRESSIVE = 1 << 1, /* with libjpeg's usual scans; always optimised */
  JETPEG_SCAN_PER_COMPONENT = 1 << 2
};

typedef struct jetpeg_encoding {
  size_t struct_size;
  uint32_t quality;     /* 1 to 100; 0 for 75 */
  uint32_t subsampling; /* JETPEG_SUBSAMPLING_* */
  /* Inside the file: JETPEG_COLOR_YCBCR (also 0), which is marked as JFIF; JETPEG_COLOR_RGB, marked
   * as Adobe's; or JETPEG_COLOR_BT601 or _BT709, marked as SPIFF, which few decoders heed. */
  uint32_t color_space;
  uint32_t restart_interval; /* in MCUs, up to 65535; 0 for none */
  uint32_t flags;            /* JETPEG_OPTIMIZE and those after it */
  /* In place of a quality: the quantisers of luma, then of chroma, row by row. An RGB or grey file
   * uses only the first table. */
  uint8_t quant_tables[2][64];
  uint32_t density_unit, density_x, density_y; /* up to 65535, in a JFIF file; all 0 for none */
  /* These bytes must stay in place until the job is done. */
  jetpeg_bytes exif;    /* TIFF data, with or without "Exif\0\0" before it; up to 65527 bytes */
  jetpeg_bytes xmp;     /* up to 65504 */
  jetpeg_bytes icc;     /* up to 16707345 */
  jetpeg_bytes comment; /* up to 65533 */
} jetpeg_encoding;

/* Memory of yours for a file and its length. */
typedef struct jetpeg_file_buffer {
  uint32_t memory; /* JETPEG_MEMORY_*, of both places */
  void* data;
  size_t offset;   /* bytes from `data` to the file */
  size_t capacity; /* bytes that exist at `data`, the offset included */
  /* Where the length is, as a uint64_t, for work on the device; encoding accepts NULL. A file that
   * does not fit leaves the length that it needs there, and any other failure 0. */
  void* length;
  size_t length_offset;
} jetpeg_file_buffer;

/* ---- Encoding ------------------------------------------------------------------------------- */

typedef struct jetpeg_encode_item {
  size_t struct_size;
  uint32_t width, height;
  uint32_t layout; /* of 8-bit pixels: any but JETPEG_LAYOUT_NATIVE. Alpha is not read. */
  /* For planar and semi-planar YUV: 1, 2 or 4; both 0 for 2 x 2. */
  uint32_t chroma_step_x, chroma_step_y;
  /* For Y and YUV: JETPEG_COLOR_YCBCR (also 0), which has the full range, _BT601 or _BT709. */
  uint32_t color_space;
  uint32_t memory; /* JETPEG_MEMORY_*: where the planes are */
  jetpeg_plane planes[JETPEG_MAX_PLANES];
  const jetpeg_encoding* encoding; /* NULL for the default; items may share one */
  jetpeg_file_buffer file;
} jetpeg_encode_item;

/* A size that the item's file never exceeds, whatever its pixels. Photos take under a twentieth of
 * it. The planes and the file buffer are not looked at. */
JETPEG_API jetpeg_status jetpeg_get_encode_bound(const jetpeg_encode_item* item, size_t* bytes);

/* Each result has the `file_size`, which after JETPEG_ERROR_BUFFER_TOO_SMALL is what is needed. */
JETPEG_API jetpeg_status jetpeg_encode(jetpeg_context* context, const jetpeg_encode_item* items,
                                       jetpeg_result* results, size_t count,
                                       const jetpeg_batch_options* options);
JETPEG_API jetpeg_status jetpeg_encode_async(jetpeg_context* context,
                                             const jetpeg_encode_item* items,
                                             jetpeg_result* results, size_t count,
                                             const jetpeg_batch_options* options, jetpeg_job** job);

/* ---- JPEG to JPEG --------------------------------------------------------------------------- */

/* What a new file takes from the old one, where its encoding has none of its own. */
enum {
  JETPEG_DROP_ICC = 1 << 0, /* else the profile is kept, if it is for the new file's colours */
  /* EXIF with any GPS position and thumbnail, XMP, the comment and the density. Under JETPEG_ORIENT
   * their orientation becomes 1. */
  JETPEG_KEEP_METADATA = 1 << 1
};

typedef struct jetpeg_transcode_item {
  size_t struct_size;
  const void* data; /* the old file, in host memory */
  size_t size;
  const jetpeg_request* request;   /* its steps, with the layout and the samples left at zero */
  const jetpeg_encoding* encoding; /* a grey file stays grey by default */
  uint32_t flags;
  jetpeg_file_buffer file;
} jetpeg_transcode_item;

JETPEG_API jetpeg_status jetpeg_get_transcode_bound(const jetpeg_transcode_item* item,
                                                    size_t* bytes);

/* Decodes, resizes and encodes. The pixels stay on the device. */
JETPEG_API jetpeg_status jetpeg_transcode(jetpeg_context* context,
                                          const jetpeg_transcode_item* items,
                                          jetpeg_result* results, size_t count,
                                          const jetpeg_batch_options* options);
JETPEG_API jetpeg_status jetpeg_transcode_async(jetpeg_context* context,
                                                const jetpeg_transcode_item* items,
                                                jetpeg_result* results, size_t count,
                                                const jetpeg_batch_options* options,
                                                jetpeg_job** job);

/* ---- Decoding a file that the host has not seen --------------------------------------------- */

typedef struct jetpeg_buffer_report {
  jetpeg_status status;
  uint32_t warnings;
  uint32_t width, height; /* also after JETPEG_ERROR_BUFFER_TOO_SMALL */
} jetpeg_buffer_report;

/* All of its memory is of the context's own kind. Scratch goes by the capacities, at about 14 times
 * the pixels' and 4 times the file's, so do not overstate them by much. */
typedef struct jetpeg_buffer_item {
  size_t struct_size;
  jetpeg_file_buffer file; /* with its length; up to 256 MiB */
  uint32_t layout;         /* JETPEG_LAYOUT_RGB or JETPEG_LAYOUT_Y */
  jetpeg_plane pixels;     /* its slot is not used; a failure leaves it as it was */
  void* report;            /* for a jetpeg_buffer_report; may be NULL */
  size_t report_offset;
} jetpeg_buffer_item;

/* Decodes 8-bit sequential Huffman files of one or three components, at full size. A kernel reads
 * the header, so with a queue the async form only enqueues: it can follow jetpeg_encode_async with
 * no wait in between. Any other file gets a status in its report, as well as in its result.
 * A fifth call in flight on one context waits until the first is done. */
JETPEG_API jetpeg_status jetpeg_decode_buffers(jetpeg_context* context,
                                               const jetpeg_buffer_item* items,
                                               jetpeg_result* results, size_t count,
                                               const jetpeg_batch_options* options);
JETPEG_API jetpeg_status jetpeg_decode_buffers_async(jetpeg_context* context,
                                                     const jetpeg_buffer_item* items,
                                                     jetpeg_result* results, size_t count,
                                                     const jetpeg_batch_options* options,
                                                     jetpeg_job** job);

#ifdef __cplusplus
}
#endif

#endif
