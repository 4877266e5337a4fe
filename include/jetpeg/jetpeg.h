/* jetpeg: batches of JPEG files to pixels, with libjpeg-turbo's exact bytes.
 *
 * Decoding takes four calls:
 *
 *   1. jetpeg_read_info       what is in the file
 *   2. jetpeg_get_output      the planes that a request gives, so that you can allocate them
 *   3. jetpeg_context_create  once: a device, its threads and its reusable scratch memory
 *   4. jetpeg_decode          a batch, with a result per image (or jetpeg_decode_async)
 *
 * A request can also orient, crop, resize and normalise the picture, with Pillow's exact bytes.
 * jetpeg_resize does the same to pixels that you already have. jetpeg/encode.h writes files.
 * jetpeg/stream.h reads and writes piece by piece, and jetpeg/transform.h turns files without loss.
 * docs/first-program.md has a whole program, and docs/glossary.md explains the terms.
 *
 * Structs that start with `struct_size` grow at their end from release to release. Set that field
 * to the struct's sizeof and the others to zero, which always means the default:
 *
 *   jetpeg_request request = {.struct_size = sizeof request};
 *
 * That holds for the structs that the library fills in, too. In an array, only the first element's
 * `struct_size` is read, and it gives the size of every element. A struct from a newer header is
 * accepted as long as the fields that this library does not know are zero.
 *
 * The library never prints, aborts or reads past its input. Loading it starts no thread and
 * touches no GPU. jetpeg/cuda.h, hip.h and opencl.h add typed helpers for device memory. */
#ifndef JETPEG_JETPEG_H
#define JETPEG_JETPEG_H

#include <stddef.h>
#include <stdint.h>

#define JETPEG_VERSION_MAJOR 0
#define JETPEG_VERSION_MINOR 2
#define JETPEG_VERSION_PATCH 0

#if defined(__GNUC__)
#define JETPEG_API __attribute__((visibility("default")))
#else
#define JETPEG_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The release of the library that is running, such as "0.1.0". */
JETPEG_API const char* jetpeg_version(void);

/* ---- Statuses and warnings. Their numbers never change. ------------------------------------- */

typedef int32_t jetpeg_status;
enum {
  JETPEG_OK = 0,
  JETPEG_PENDING = 1,     /* the job is still running */
  JETPEG_SOME_FAILED = 2, /* the batch ran, and at least one of its results holds an error */
  JETPEG_NEEDS_INPUT = 3, /* a reader can go on only with more of the file */

  JETPEG_ERROR_INVALID_ARGUMENT = 10,
  JETPEG_ERROR_OUT_OF_MEMORY = 11,
  JETPEG_ERROR_CANCELLED = 12,
  JETPEG_ERROR_INTERNAL = 13,
  JETPEG_ERROR_CANNOT_WRITE = 14, /* the trace's file could not be written */

  JETPEG_ERROR_NOT_JPEG = 20, /* empty, or another type of file */
  JETPEG_ERROR_BAD_HEADER = 21,
  JETPEG_ERROR_UNSUPPORTED = 22,     /* a kind of JPEG that this release does not decode */
  JETPEG_ERROR_DAMAGED = 23,         /* there was a warning, and JETPEG_STRICT is set */
  JETPEG_ERROR_BAD_COEFFICIENT = 24, /* one that is to be written is too large, or has no code */

  JETPEG_ERROR_BAD_REGION = 30, /* a crop or window is empty or reaches outside the picture */
  JETPEG_ERROR_BUFFER_TOO_SMALL = 31,
  JETPEG_ERROR_BAD_SIZE = 32,     /* the size to resize to is zero, negative or over a limit */
  JETPEG_ERROR_PARTIAL_EDGE = 33, /* an edge cannot be moved without loss: see transform.h */
  JETPEG_ERROR_CANNOT_FIT = 34,   /* the file is over its `max_bytes` even at quality 1 */

  JETPEG_ERROR_TOO_MANY_PIXELS = 40,
  JETPEG_ERROR_TOO_MANY_SCANS = 41,
  JETPEG_ERROR_TOO_MUCH_MEMORY = 42,
  JETPEG_ERROR_TOO_MUCH_WORK = 43,
  JETPEG_ERROR_NOT_ACCEPTED = 44, /* the file's coding is not in the request's `accept` */

  JETPEG_ERROR_DEVICE_UNAVAILABLE = 50,
  JETPEG_ERROR_DEVICE_FAILED = 51 /* a driver call failed; the message names it */
};

/* Damage that still gave a picture. A result holds any number of these bits. */
enum {
  JETPEG_WARNING_TRUNCATED = 1 << 0,       /* the file ends before its end marker */
  JETPEG_WARNING_SCAN_ENDS_EARLY = 1 << 1, /* a marker comes before the last block's data */
  JETPEG_WARNING_BAD_CODE = 1 << 2,        /* the data holds bits that are no valid code */
  JETPEG_WARNING_BAD_RESTART = 1 << 3,     /* a restart marker is missing or out of order */
  JETPEG_WARNING_STRAY_BYTES = 1 << 4,     /* unexpected bytes were skipped before a marker */
  JETPEG_WARNING_BAD_PROGRESSION = 1 << 5, /* progressive scans in an impossible order */
  JETPEG_WARNING_ODD_HEADER = 1 << 6,      /* a header field holds a value that was ignored */
  JETPEG_WARNING_BAD_MARKER = 1 << 7,      /* the file was read up to a false or broken marker */
  JETPEG_WARNING_BAD_PROFILE = 1 << 8,     /* the colours were converted as if it had no profile */
  JETPEG_WARNING_BAD_GAIN_MAP = 1 << 9     /* one that was to be kept is missing or broken */
};

/* Static names for programs, such as "not_jpeg" and "truncated"; "unknown" for other numbers. */
JETPEG_API const char* jetpeg_status_name(jetpeg_status status);
JETPEG_API const char* jetpeg_warning_name(uint32_t warning_bit);

/* A message for people that says why the latest failed call on this thread failed. It is valid
 * until the thread's next call. The images of a batch have their own messages, in their results. */
JETPEG_API const char* jetpeg_last_error(void);

/* ---- What is in a file ---------------------------------------------------------------------- */

#define JETPEG_MAX_PLANES 4

enum {
  JETPEG_PROCESS_BASELINE = 0,
  JETPEG_PROCESS_EXTENDED = 1,
  JETPEG_PROCESS_PROGRESSIVE = 2,
  JETPEG_PROCESS_LOSSLESS = 3
};

enum { JETPEG_CODING_HUFFMAN = 0, JETPEG_CODING_ARITHMETIC = 1 };

enum {
  JETPEG_COLOR_UNKNOWN = 0,
  JETPEG_COLOR_GRAY = 1,
  JETPEG_COLOR_YCBCR = 2, /* JPEG's own: BT.601 at the full range */
  JETPEG_COLOR_RGB = 3,
  JETPEG_COLOR_CMYK = 4,
  JETPEG_COLOR_YCCK = 5,
  /* Video's YCbCr, with luma from 16 to 235 and chroma from 16 to 240, as GPUJPEG writes it. */
  JETPEG_COLOR_BT601 = 6,
  JETPEG_COLOR_BT709 = 7
};

typedef struct jetpeg_component {
  uint32_t sampling_x, sampling_y; /* the file's sampling factors, 1 to 4 */
  uint32_t width, height;          /* in samples, rounded up */
} jetpeg_component;

typedef struct jetpeg_info {
  size_t struct_size;
  uint32_t width, height;
  uint32_t bits_per_sample;
  uint32_t process;          /* JETPEG_PROCESS_* */
  uint32_t coding;           /* JETPEG_CODING_* */
  uint32_t color_space;      /* JETPEG_COLOR_* */
  uint32_t restart_interval; /* MCUs between the first scan's restart markers; 0 for none */
  uint32_t component_count;
  jetpeg_component components[JETPEG_MAX_PLANES];
  /* For display: "4:4:4", "4:4:0", "4:2:2", "4:2:0", "4:1:1", "4:1:0", "4:0:0" or "other". */
  char subsampling[8];
  /* EXIF's number, 1 to 8, from the EXIF data or else from XMP; 1 if neither has one. */
  uint32_t orientation;
  uint32_t upright_width, upright_height; /* the size once JETPEG_ORIENT has turned it */
  uint32_t is_interleaved;                /* the first scan holds every component */
  uint32_t scan_count;
  uint32_t has_dnl_height; /* the height came from a DNL marker after the first scan */
  size_t header_bytes;     /* that come before the first scan's entropy-coded data */
} jetpeg_info;

/* Reads the header, which ends at the first scan. It looks further only to count the scans of a
 * file that has several, or to find a DNL marker. It applies no limits, so it also describes a file
 * that jetpeg_get_output will refuse. */
JETPEG_API jetpeg_status jetpeg_read_info(const void* data, size_t size, jetpeg_info* info);

typedef struct jetpeg_bytes {
  const void* data; /* in host memory */
  size_t size;
} jetpeg_bytes;

/* jetpeg_read_info for an image whose tables are stored apart: see jetpeg_request.tables. */
JETPEG_API jetpeg_status jetpeg_read_info_with_tables(const void* data, size_t size,
                                                      jetpeg_bytes tables, jetpeg_info* info);

enum { JETPEG_DENSITY_RATIO = 0, JETPEG_DENSITY_PER_INCH = 1, JETPEG_DENSITY_PER_CM = 2 };

enum { JETPEG_BROKEN_EXIF = 1 << 0, JETPEG_BROKEN_ICC = 1 << 1 };

/* The metadata that comes before the first scan. Each jetpeg_bytes points into your file, or is
 * empty if the file has no such data. */
typedef struct jetpeg_metadata {
  size_t struct_size;
  jetpeg_bytes exif; /* from its TIFF header on */
  jetpeg_bytes xmp;  /* the main packet */
  jetpeg_bytes comment;
  size_t icc_size; /* of the ICC profile, which jetpeg_read_icc fetches; 0 for none */
  /* Pixels per unit, from JFIF or, where that names no unit, from EXIF. 0 if neither has any. */
  double density_x, density_y;
  uint32_t density_unit; /* JETPEG_DENSITY_* */
  uint32_t broken;       /* JETPEG_BROKEN_* bits; they never keep a picture from decoding */
  /* Cameras mark Adobe RGB only in EXIF. For such a file this is the profile "adobe-rgb" of
   * jetpeg_get_profile. It is empty for any other. */
  jetpeg_bytes implied_icc;
  /* The quality, 1 to 100, whose quantisers are nearest to the first component's; 0 if it has none.
   */
  uint32_t quality;
} jetpeg_metadata;

JETPEG_API jetpeg_status jetpeg_read_metadata(const void* data, size_t size,
                                              jetpeg_metadata* metadata);

/* Joins the ICC profile, which a file may hold in many pieces, and writes it to `profile`. That
 * takes jetpeg_metadata.icc_size bytes. */
JETPEG_API jetpeg_status jetpeg_read_icc(const void* data, size_t size, void* profile,
                                         size_t capacity);

/* A small ICC profile for "srgb", "p3" (Display P3) or "adobe-rgb". The bytes are never freed. */
JETPEG_API jetpeg_status jetpeg_get_profile(const char* name, jetpeg_bytes* profile);

/* ---- Requests and outputs ------------------------------------------------------------------- */

/* How pixels lie in memory. docs/formats.md explains each layout, and the steps that it takes. */
enum {
  JETPEG_LAYOUT_RGB = 0,            /* one plane: R G B */
  JETPEG_LAYOUT_BGR = 1,            /* one plane: B G R */
  JETPEG_LAYOUT_RGBA = 2,           /* one plane: R G B 255 */
  JETPEG_LAYOUT_BGRA = 3,           /* one plane: B G R 255 */
  JETPEG_LAYOUT_RGB_PLANAR = 4,     /* three planes: R, G, B */
  JETPEG_LAYOUT_BGR_PLANAR = 5,     /* three planes: B, G, R */
  JETPEG_LAYOUT_Y = 6,              /* one plane: luma */
  JETPEG_LAYOUT_YUV_PLANAR = 7,     /* three planes: Y, U, V, such as I420 */
  JETPEG_LAYOUT_YUV_SEMIPLANAR = 8, /* two planes: Y, and U V pairs, such as NV12 */
  JETPEG_LAYOUT_YUYV = 9,           /* one plane: Y U Y V for two pixels */
  JETPEG_LAYOUT_NATIVE = 10,        /* the Y or YUV layout that fits the file's subsampling */
  JETPEG_LAYOUT_UYVY = 11,          /* one plane: U Y V Y for two pixels */
  JETPEG_LAYOUT_YUV = 12,           /* one plane: Y U V */
  JETPEG_LAYOUT_YUVA = 13,          /* one plane: Y U V 255 */
  JETPEG_LAYOUT_CMYK = 14,          /* one plane: C M Y K, inverted as libjpeg-turbo gives them */
  JETPEG_LAYOUT_COMPONENTS = 15     /* one plane: the file's components, with no conversion */
};

/* The bits of jetpeg_request.flags. */
enum {
  JETPEG_STRICT = 1 << 0, /* a warning fails the image, with JETPEG_ERROR_DAMAGED */
  JETPEG_ORIENT = 1 << 1, /* turn the picture upright, by jetpeg_info.orientation */
  /* Choose `reduce` automatically: the greatest that leaves the crop at least as large as the size
   * to resize to. That is faster, and gives other bytes. The crop still counts full-size pixels. */
  JETPEG_DRAFT = 1 << 2,
  /* With JETPEG_FIT_SHORTER_SIDE, _INSIDE or _COVER: leave a smaller picture at its size. */
  JETPEG_NEVER_ENLARGE = 1 << 3,
  JETPEG_CENTER_WINDOW = 1 << 4, /* centre the window, which you give as {0, 0, width, height} */
  JETPEG_PAD = 1 << 5,           /* the window may reach outside the picture; that part is `fill` */
  JETPEG_FLIP_X = 1 << 6,        /* mirror left and right */
  JETPEG_FLIP_Y = 1 << 7,        /* mirror top and bottom */
  /* For the YUV layouts: round the bytes of each row and the rows of each plane down, as rocJPEG
   * does. A picture of 5x3 then has NV12 chroma of 5 bytes in 1 row, and YUYV rows of 10 bytes. */
  JETPEG_ROUND_CHROMA_DOWN = 1 << 8
};

/* How the size to resize to is chosen. All but the exact one keep the aspect ratio. */
enum {
  JETPEG_FIT_NONE = 0,
  JETPEG_FIT_EXACT = 1, /* `width` x `height` */
  /* The shorter side becomes `side`, unless the other would then exceed a non-zero `longest_side`.
   * Rounded as by torchvision's Resize. */
  JETPEG_FIT_SHORTER_SIDE = 2,
  JETPEG_FIT_INSIDE = 3, /* the largest within `width` x `height`, as Pillow's ImageOps.contain */
  JETPEG_FIT_COVER = 4,  /* the smallest that covers it, as ImageOps.cover */
  /* Each side is rounded to a multiple of `multiple` (0 for 1). The picture is enlarged if it then
   * has under `least_pixels`, and shrunk if it has over `most_pixels`, which it never exceeds. */
  JETPEG_FIT_PIXELS = 5
};

/* Pillow's filters. All but the nearest are antialiased. */
enum {
  JETPEG_FILTER_LANCZOS = 0,
  JETPEG_FILTER_BICUBIC = 1,
  JETPEG_FILTER_BILINEAR = 2,
  JETPEG_FILTER_BOX = 3,
  JETPEG_FILTER_NEAREST = 4
};

/* The type of the output's samples. They are in the machine's byte order, and need no alignment. */
enum {
  JETPEG_SAMPLE_UINT8 = 0, /* samples of another depth are scaled to 0 to 255 */
  JETPEG_SAMPLE_FLOAT16 = 1,
  JETPEG_SAMPLE_BFLOAT16 = 2,
  JETPEG_SAMPLE_FLOAT32 = 3,
  /* The file's own values, so 0 to 4095 from a 12-bit file. Refused in layouts with alpha or
   * chroma, and with a `yuv_color_space` of video's. */
  JETPEG_SAMPLE_UINT16 = 4,
  /* The file's own values, in 8 bits if they fit and else in 16. Where JETPEG_SAMPLE_UINT16 would
   * be refused, it stands for JETPEG_SAMPLE_UINT8. */
  JETPEG_SAMPLE_STORED = 5
};

typedef struct jetpeg_rect {
  int32_t left, top, right, bottom; /* right and bottom are exclusive */
} jetpeg_rect;

#define JETPEG_DEFAULT_MAX_PIXELS (UINT64_C(1) << 28)
#define JETPEG_DEFAULT_MAX_SCANS 1000
#define JETPEG_DEFAULT_MAX_MEMORY (UINT64_C(1) << 32)
#define JETPEG_DEFAULT_MAX_WORK 1024
#define JETPEG_MAX_RESIZED_SIDE (1 << 20)
#define JETPEG_MAX_PROFILE_BYTES (12 << 20) /* to convert colours with */

/* The bits of jetpeg_request.accept. Every file has exactly one of these codings, and all but the
 * last use Huffman codes. */
enum {
  JETPEG_ACCEPT_BASELINE = 1 << 0,
  JETPEG_ACCEPT_EXTENDED = 1 << 1, /* sequential; allows 12-bit samples and 16-bit quantisers */
  JETPEG_ACCEPT_PROGRESSIVE = 1 << 2,
  JETPEG_ACCEPT_LOSSLESS = 1 << 3,
  JETPEG_ACCEPT_ARITHMETIC = 1 << 4 /* sequential or progressive */
};

/* The kinds of jetpeg_augmentation, each with the fields that it uses. They are torchvision's on a
 * Pillow image; docs/augmentation.md has pictures, and says how exactly. A factor is 0 or more, and
 * 1 changes nothing. */
enum {
  JETPEG_AUGMENT_BRIGHTNESS = 1, /* `amount` is a factor */
  JETPEG_AUGMENT_INVERT = 2,
  JETPEG_AUGMENT_POSTERIZE = 3,    /* keeps the highest `amount` bits, 0 to 8 */
  JETPEG_AUGMENT_SOLARIZE = 4,     /* inverts the samples from `amount` up */
  JETPEG_AUGMENT_SOLARIZE_ADD = 5, /* adds `amount`, 0 to 255, to the samples under 128 */
  JETPEG_AUGMENT_CONTRAST = 6,     /* `amount` is a factor */
  JETPEG_AUGMENT_AUTOCONTRAST = 7,
  JETPEG_AUGMENT_EQUALIZE = 8,
  JETPEG_AUGMENT_SATURATION = 9, /* `amount` is a factor */
  JETPEG_AUGMENT_GRAYSCALE = 10,
  JETPEG_AUGMENT_HUE = 11,       /* `amount` is the part of a turn, -0.5 to 0.5 */
  JETPEG_AUGMENT_SHARPNESS = 12, /* `amount` is a factor */
  /* Gaussian, with the sigma `amount`, and a kernel whose `width` and `height` are odd and up to
   * 255. The picture is mirrored at its edges. */
  JETPEG_AUGMENT_BLUR = 13,
  /* With `matrix` as a to f, the point x, y shows what was at a x + b y + c, d x + e y + f, or else
   * `fill`. A pixel's middle lies at a half. `filter` is nearest, bilinear or bicubic. The size of
   * c and f is at most 2^29, and that of the others 512. */
  JETPEG_AUGMENT_AFFINE = 14,
  /* Sets `region` to `fill`, plus normal noise from `seed` whose deviation is `amount`. This works
   * on the converted samples, so only more erasing may follow it. */
  JETPEG_AUGMENT_ERASE = 15
};

#define JETPEG_MAX_AUGMENTATIONS 64

/* One change to the pixels, which keeps the picture's size. Fields that it does not use are zero.
 */
typedef struct jetpeg_augmentation {
  size_t struct_size;
  uint32_t kind;   /* JETPEG_AUGMENT_* */
  uint32_t filter; /* JETPEG_FILTER_* */
  double amount;
  double matrix[6];
  jetpeg_rect region;
  uint32_t width, height;
  uint32_t seed;
  double fill[3]; /* in the layout's order of channels */
} jetpeg_augmentation;

/* What to make of a file: the layout, the limits, and the steps to apply. Each step is optional,
 * and they come in this order: reduce, orient, crop, resize, profile, window, flip, augment,
 * convert. A field that the chosen steps do not use must be zero. docs/resizing.md has pictures. */
typedef struct jetpeg_request {
  size_t struct_size;
  uint32_t layout; /* JETPEG_LAYOUT_* */
  uint32_t flags;  /* JETPEG_STRICT and those after it */
  /* For the planar and semi-planar YUV layouts: pixels per chroma sample, which is 1, 2 or 4. NV12
   * and I420 have 2 and 2. With both zero, the file's own subsampling is kept, and a grey file
   * gives JETPEG_LAYOUT_Y. */
  uint32_t chroma_step_x, chroma_step_y;
  /* The colour space to give Y and YUV output: JETPEG_COLOR_YCBCR (also 0), _BT601 or _BT709. A
   * file in another one is converted. */
  uint32_t yuv_color_space;
  /* The part of the picture to keep, at any offset; all zero for the whole. Chroma planes start at
   * the sample that covers the crop's first pixel. */
  jetpeg_rect crop;
  /* The most pixels that the file may have, however small the crop, and that the output may have. 0
   * for JETPEG_DEFAULT_MAX_PIXELS. docs/formats.md explains all the limits. */
  uint64_t max_pixels;
  uint64_t max_scans; /* 0 for JETPEG_DEFAULT_MAX_SCANS */
  /* The most bytes for the output and for whole-picture buffers, such as a progressive file's
   * coefficients. They are counted alike on every device. 0 for JETPEG_DEFAULT_MAX_MEMORY. */
  uint64_t max_memory;

  /* 2, 4 or 8: decode at that fraction of the size, rounded up, as `djpeg -scale` does. 0 or 1 for
   * the full size. */
  uint32_t reduce;

  uint32_t fit;    /* JETPEG_FIT_*, each of which names the fields below that it uses */
  uint32_t filter; /* JETPEG_FILTER_* */
  int32_t width, height;
  int32_t side, longest_side;
  int32_t multiple;
  int64_t least_pixels, most_pixels;

  jetpeg_rect window; /* the part of the resized picture to keep; all zero for the whole */

  /* `fill`, `scale` and `offset` are in the layout's order of channels, so blue is first in BGR. */
  uint8_t fill[4];      /* the colour for JETPEG_PAD, which is converted like any other sample */
  uint32_t sample_type; /* JETPEG_SAMPLE_*; layouts with alpha take only plain 8-bit samples */
  /* A sample v of 0 to 255 becomes v * scale + offset, rounded to the type. If all scales are zero
   * they count as 1. To normalise: scale = 1 / (255 * std), offset = -mean / std. */
  double scale[4], offset[4];

  /* Limits the time of entropy decoding: the work units, of a few nanoseconds each, that every byte
   * of the file adds to the image's allowance. 0 for JETPEG_DEFAULT_MAX_WORK. */
  uint32_t max_work;
  uint32_t accept; /* JETPEG_ACCEPT_* bits; 0 for all */
  /* A stream of tables alone, such as a TIFF's JPEGTables field, for an image that leaves them out.
   * These bytes are not copied, so they must stay in place until the image is decoded. */
  jetpeg_bytes tables;

  /* They are applied in order, to 8-bit samples, and need an RGB, BGR or Y layout.
   * JETPEG_SAMPLE_STORED then stands for JETPEG_SAMPLE_UINT8. The list is copied along with the
   * request. */
  const jetpeg_augmentation* augmentations;
  size_t augmentation_count;

  /* An ICC profile for RGB, to convert the colours to: see docs/thumbnails.md. It needs an RGB or
   * BGR layout, and works on 8-bit samples. A picture without a profile counts as sRGB. Like
   * `tables`, these bytes and the next are not copied. */
  jetpeg_bytes to_profile;
  jetpeg_bytes from_profile; /* with that: the profile of the pixels, in place of the file's own */
} jetpeg_request;

/* Sets a request's `accept` from names with commas between them, such as "baseline,progressive".
 * The others are "extended", "lossless" and "arithmetic". */
JETPEG_API jetpeg_status jetpeg_request_set_accept(jetpeg_request* request, const char* names);

/* Sets a request's `layout`, `chroma_step_x` and `chroma_step_y` from a format's name, such as
 * "rgb", "rgb_planar" or "nv12". docs/formats.md lists them all. */
JETPEG_API jetpeg_status jetpeg_request_set_format(jetpeg_request* request, const char* name);

/* The formats' names, from index 0; NULL after the last. */
JETPEG_API const char* jetpeg_format_name(size_t index);

typedef struct jetpeg_plane_size {
  size_t row_bytes, rows;
} jetpeg_plane_size;

typedef struct jetpeg_output {
  size_t struct_size;
  uint32_t width, height; /* in pixels */
  uint32_t layout;        /* never JETPEG_LAYOUT_NATIVE, but what that stands for */
  uint32_t plane_count;
  jetpeg_plane_size planes[JETPEG_MAX_PLANES];
  size_t total_bytes;   /* of all planes, without padding */
  uint32_t sample_type; /* never JETPEG_SAMPLE_STORED, but what that stands for */
  /* The values that the request's rules gave for this picture. With them you can move boxes and
   * masks along with it. */
  uint32_t reduce; /* 1, 2, 4 or 8 */
  uint32_t resized_width, resized_height;
  jetpeg_rect window;
  uint32_t bits_per_sample; /* samples run from 0 to 2^bits - 1, before any scale and offset */
} jetpeg_output;

/* Tells what decoding a file with this header will write, or why it cannot be decoded. A NULL
 * request is the default one: the whole picture as RGB.
 *
 * `info` may be NULL if the request gives every file the same shape, because it has a window, an
 * exact size, or a crop that is not resized. Only the fields up to `sample_type` are then valid. */
JETPEG_API jetpeg_status jetpeg_get_output(const jetpeg_info* info, const jetpeg_request* request,
                                           jetpeg_output* output);

/* Tells what jetpeg_resize will write, for a source of this size. */
JETPEG_API jetpeg_status jetpeg_get_resize_output(uint32_t width, uint32_t height,
                                                  const jetpeg_request* request,
                                                  jetpeg_output* output);

/* Your memory for one plane. Only the first `row_bytes` of each row are written. */
typedef struct jetpeg_plane {
  void* data;      /* a host pointer, a device pointer or a cl_mem: see JETPEG_MEMORY_* */
  size_t offset;   /* bytes from `data` to the first row */
  size_t pitch;    /* bytes from one row to the next; 0 for no padding */
  size_t capacity; /* bytes that exist at `data`, the offset included */
  /* Optional: the size of the area that is set aside for this image, such as its place in a tensor
   * for the whole batch. An output that is larger fails with JETPEG_ERROR_BUFFER_TOO_SMALL, and an
   * image that fails has its whole slot filled with zeros.
   *
   * Without a slot ({0, 0}), a failed image gets zeros where its output would have been. That needs
   * the output's size: a file with no readable header leaves its planes untouched, unless the
   * request gives every file the same shape. */
  jetpeg_plane_size slot;
} jetpeg_plane;

/* Fills in `planes` so that an output's planes lie one after another in the buffer `data`, without
 * padding, from `offset` on. `capacity` is the size of the whole buffer. Each plane's slot is set
 * to that plane's size. */
JETPEG_API jetpeg_status jetpeg_place_planes(const jetpeg_output* output, void* data, size_t offset,
                                             size_t capacity,
                                             jetpeg_plane planes[JETPEG_MAX_PLANES]);

/* ---- Devices and contexts ------------------------------------------------------------------- */

enum {
  JETPEG_BACKEND_CPU = 0,
  JETPEG_BACKEND_CUDA = 1,
  JETPEG_BACKEND_OPENCL = 2,
  JETPEG_BACKEND_HIP = 3
};

typedef struct jetpeg_device_info {
  size_t struct_size;
  char id[16];      /* what jetpeg_context_options.device takes, such as "cpu" or "cuda:0" */
  char name[128];   /* the maker's name for it */
  char driver[128]; /* on the CPU, the SIMD level in use */
  uint32_t backend; /* JETPEG_BACKEND_* */
  uint32_t is_gpu;
  uint32_t compute_units; /* on the CPU, the threads that the process or the context may use */
  uint64_t memory_bytes;
} jetpeg_device_info;

/* The devices of this machine: the CPU at index 0, then CUDA's, HIP's and OpenCL's. Asking for any
 * but the CPU loads the drivers, which a process that is going to fork should leave to its
 * children. */
JETPEG_API size_t jetpeg_device_count(void);
JETPEG_API jetpeg_status jetpeg_get_device(size_t index, jetpeg_device_info* device);

/* Why a back end has no device here and what to do about it, for people; NULL if it has one. */
JETPEG_API const char* jetpeg_backend_problem(uint32_t backend);

/* The names of the SIMD levels that both this build and this CPU have, from index 0: the best first
 * and "scalar" last, then NULL. All levels give the same bytes. */
JETPEG_API const char* jetpeg_simd_level(size_t index);

/* Your source of device memory, such as a framework's caching allocator. Set both or neither. They
 * may be called on any thread. */
typedef struct jetpeg_allocator {
  /* Returns a device pointer aligned to 256 bytes or a read-write cl_mem; NULL if there is no
   * room. The memory is first used on `queue`, the library's own stream or cl_command_queue.
   * That queue ends with the context, so a pool that outlives the context must not keep it. */
  void* (*allocate)(void* user_data, size_t bytes, void* queue);
  /* Called only after all work on the memory has ended. */
  void (*release)(void* user_data, void* memory);
  void* user_data;
} jetpeg_allocator;

typedef struct jetpeg_context_options {
  size_t struct_size;
  /* "cpu" (also NULL), "cuda[:N]", "hip[:N]", "opencl[:N]" or "cl[:N]"; or "auto" for the first
   * real GPU, and the CPU if there is none. CUDA works in the device's primary context. */
  const char* device;
  /* The highest SIMD level to use. NULL takes the JETPEG_SIMD variable, else the best there is. */
  const char* simd;
  /* How many threads do the work, up to 1024. A caller that waits in jetpeg_decode counts as one. 0
   * for as many as the CPU affinity and the container's quota allow. They start when needed. */
  uint32_t threads;

  /* The remaining fields are for GPU back ends, and must be zero for "cpu". With "auto",
   * `max_scratch_bytes` and `allocator` are used if it finds a GPU, and ignored if not. */

  /* The most device memory to hold as scratch. A batch that needs over half of it is split, and an
   * image that needs over half fails. 0 for a quarter of the device's memory, up to 4 GiB. */
  size_t max_scratch_bytes;
  jetpeg_allocator allocator; /* for that scratch */
  /* Your cl_context and one of its cl_device_ids, with `device` NULL or "opencl". The device may be
   * NULL if the context has only one. The context is retained. */
  void* opencl_context;
  void* opencl_device;
} jetpeg_context_options;

/* A device, its threads and its scratch memory. Any number of your threads may use one context at
 * once. A CPU context keeps working in a forked child; any other fails there, with
 * JETPEG_ERROR_DEVICE_UNAVAILABLE. */
typedef struct jetpeg_context jetpeg_context;

/* `options` may be NULL. */
JETPEG_API jetpeg_status jetpeg_context_create(const jetpeg_context_options* options,
                                               jetpeg_context** context);

/* Waits for the context's jobs first; their handles stay valid. Accepts NULL. */
JETPEG_API void jetpeg_context_destroy(jetpeg_context* context);

JETPEG_API jetpeg_status jetpeg_context_get_device(const jetpeg_context* context,
                                                   jetpeg_device_info* device);

/* The bytes of scratch memory that the context holds for reuse, on the host and on the device. */
JETPEG_API size_t jetpeg_context_scratch_bytes(const jetpeg_context* context);

/* Frees the scratch memory that no batch is using. */
JETPEG_API void jetpeg_context_trim(jetpeg_context* context);

/* Allocates scratch now for two batches in flight, so that they allocate nothing when they run.
 * The sizes are for each batch: take them from jetpeg_counters after a typical one. On the CPU this
 * does nothing. */
JETPEG_API jetpeg_status jetpeg_context_reserve(jetpeg_context* context, size_t device_bytes,
                                                size_t staging_bytes);

/* What a CUDA, HIP or OpenCL context has done in its finished batches. All zero on the CPU. */
typedef struct jetpeg_counters {
  size_t struct_size;
  uint64_t launches;         /* of kernels */
  uint64_t host_nanoseconds; /* of CPU time spent parsing, planning and staging, on all threads */
  /* The most scratch, on the device and in pinned host memory, that one batch has needed. Of a
   * batch that was split, each part counts by itself. */
  uint64_t device_bytes, staging_bytes;
  /* Counted by the kernels. */
  uint64_t scan_bytes;           /* of entropy-coded data, without stuffing */
  uint64_t decoded_bytes;        /* that data again, counted each time a work-item read it */
  uint64_t most_work_item_bytes; /* the most of it that any one work-item read */
  uint64_t repaired_scans;       /* scans that took JETPEG_PATH_DEVICE_REPAIR */
} jetpeg_counters;

JETPEG_API jetpeg_status jetpeg_context_get_counters(const jetpeg_context* context,
                                                     jetpeg_counters* counters);

/* ---- Device memory -------------------------------------------------------------------------- */

/* Where a plane or a file lies. Every device can write to host memory and to its own kind. The
 * numbers equal JETPEG_BACKEND_*, so jetpeg_device_info.backend names a device's own kind. */
enum {
  JETPEG_MEMORY_HOST = 0,
  JETPEG_MEMORY_CUDA = 1,   /* a device pointer, as cudaMalloc gives */
  JETPEG_MEMORY_OPENCL = 2, /* a cl_mem buffer of the context's cl_context */
  JETPEG_MEMORY_HIP = 3     /* a device pointer, as hipMalloc gives */
};

/* For a pointer that may be to either the host's memory or a GPU's: gives the context's own kind if
 * its CUDA or HIP driver knows that as device or managed memory, and else JETPEG_MEMORY_HOST. */
JETPEG_API jetpeg_status jetpeg_memory_get_kind(jetpeg_context* context, const void* pointer,
                                                uint32_t* memory);

/* Allocate, free and copy memory of the context's own kind, for programs that do not call its
 * driver themselves. Free it before the context is destroyed. A copy returns when it is complete,
 * and does not wait for jobs. On OpenCL, copy only while no job uses that memory. */
JETPEG_API jetpeg_status jetpeg_memory_allocate(jetpeg_context* context, size_t bytes,
                                                void** memory);
JETPEG_API void jetpeg_memory_free(jetpeg_context* context, void* memory);
JETPEG_API jetpeg_status jetpeg_memory_read(jetpeg_context* context, void* memory, size_t offset,
                                            size_t bytes, void* to);
JETPEG_API jetpeg_status jetpeg_memory_write(jetpeg_context* context, void* memory, size_t offset,
                                             size_t bytes, const void* from);

/* Allocates pinned host memory to read JPEG files into. A GPU fetches them from there itself, while
 * files anywhere else are first copied by the host, which is most of the host's work. Files that
 * lie close together go in one transfer, along with the bytes between them.
 *
 * It is slow to allocate, so reuse it. Free it with jetpeg_memory_free, after the jobs that use it
 * are done and before the context is destroyed. On the CPU, and where no more memory can be pinned,
 * you get ordinary memory. */
JETPEG_API jetpeg_status jetpeg_memory_allocate_for_files(jetpeg_context* context, size_t bytes,
                                                          void** memory);

/* ---- Decoding ------------------------------------------------------------------------------- */

/* One image of a batch: a file, what to make of it, and where to put that. Items with the same
 * `data` and `size` share the file's entropy decoding, up to 32 at a time, so several crops of one
 * file cost less in one batch than in several. */
typedef struct jetpeg_decode_item {
  size_t struct_size;
  const void* data; /* the file, in host memory */
  size_t size;
  const jetpeg_request* request; /* NULL for the default; items may share one */
  jetpeg_plane planes[JETPEG_MAX_PLANES];
  uint32_t memory; /* JETPEG_MEMORY_*: where the planes are */
} jetpeg_decode_item;

/* Where and how an image's entropy-coded data was decoded or encoded. The output does not depend on
 * it. docs/devices.md tells which files take which path. */
enum {
  JETPEG_PATH_NONE = 0, /* no such work was finished, as for jetpeg_resize or a broken header */
  /* Sequential Huffman data on the host, with nothing wrong in it. A short scan is reported so even
   * if the serial decoder took it to save time. */
  JETPEG_PATH_CPU_FAST = 1,
  /* Sequential Huffman data that needed the host's serial decoder, being damaged or unusual. */
  JETPEG_PATH_CPU_CAREFUL = 2,
  JETPEG_PATH_CPU_PROGRESSIVE = 3, /* progressive Huffman data, on the host */
  JETPEG_PATH_DEVICE_PARALLEL = 4, /* sequential Huffman data, on the GPU */
  JETPEG_PATH_DEVICE_REPAIR = 5,   /* the same on one work-item, for wrong restart markers */
  JETPEG_PATH_CPU_ARITHMETIC = 6,
  JETPEG_PATH_CPU_LOSSLESS = 7
};

/* A static name, such as "cpu_fast". */
JETPEG_API const char* jetpeg_path_name(uint32_t path);

typedef struct jetpeg_result {
  size_t struct_size;
  /* After an error the planes hold zeros (see jetpeg_plane), unless the planes themselves were
   * wrong, the job was cancelled, or the device failed or had no memory. */
  jetpeg_status status;
  uint32_t warnings; /* JETPEG_WARNING_* bits */
  uint32_t path;     /* JETPEG_PATH_* */
  /* Bytes up to and including the end marker, which is where the next frame of a stream would
   * start. Decoding may stop below a crop's last row: this is then 0, and damage further down goes
   * unseen. So may damage in restart intervals outside the crop. JETPEG_STRICT always reads all. */
  size_t bytes_consumed;
  char message[256]; /* the cause of the error or the warnings, for people; else empty */
  size_t file_size;  /* of a file that was encoded */
  uint32_t quality;  /* that jetpeg_encoding.max_bytes chose; else 0 */
} jetpeg_result;

enum {
  JETPEG_QUEUE_NONE = 0,
  JETPEG_QUEUE_CUDA = 1,
  JETPEG_QUEUE_OPENCL = 2,
  JETPEG_QUEUE_HIP = 3
};

/* Your CUDA or HIP stream, or OpenCL queue. Device planes are written after the work that is
 * already on it, and before the work that you add once the call has returned, so you need not wait
 * for the job. Results and host planes are valid only when the job is done. */
typedef struct jetpeg_queue {
  uint32_t kind; /* JETPEG_QUEUE_* */
  /* A CUstream or cudaStream_t of the primary context, where NULL is the legacy default stream and
   * cudaStreamPerThread is the calling thread's. Or the same of HIP's. Or a cl_command_queue, in or
   * out of order. */
  void* handle;
  /* OpenCL only, and as in its own calls: the cl_events to wait for, and a place for a cl_event
   * that completes with the planes, which you release. Either may be NULL. */
  const void* wait_events;
  uint32_t wait_count;
  void* done_event;
} jetpeg_queue;

enum {
  JETPEG_STAGE_PARSE = 0, /* headers, plans and a device's staging */
  JETPEG_STAGE_UPLOAD = 1,
  JETPEG_STAGE_ENTROPY = 2,
  JETPEG_STAGE_DCT = 3, /* a GPU that encodes also converts and subsamples colours here */
  JETPEG_STAGE_COLOR = 4,
  JETPEG_STAGE_RESIZE = 5,
  JETPEG_STAGE_ASSEMBLE = 6, /* a new file from its parts, with byte stuffing */
  JETPEG_STAGE_DOWNLOAD = 7,
  /* The library touches no file, so it leaves these two for its callers to fill. */
  JETPEG_STAGE_READ = 8,
  JETPEG_STAGE_WRITE = 9
};
#define JETPEG_MAX_STAGES 16
#define JETPEG_MAX_PATHS 16

/* A static name, such as "entropy"; "unknown" for other numbers. */
JETPEG_API const char* jetpeg_stage_name(uint32_t stage);

/* Where one batch's time went: see jetpeg_batch_options.stats and docs/profiling.md. */
typedef struct jetpeg_stats {
  size_t struct_size;
  /* By JETPEG_STAGE_*. The host's time is summed over its threads, and a GPU's is measured with its
   * own events. */
  uint64_t nanoseconds[JETPEG_MAX_STAGES];
  uint64_t wall_nanoseconds; /* from the call to its last result */
  uint64_t file_bytes;       /* of the JPEG files that were read and written */
  uint64_t uploaded_bytes, downloaded_bytes;
  uint64_t scratch_bytes;            /* that the context holds at the end */
  uint64_t images[JETPEG_MAX_PATHS]; /* by JETPEG_PATH_*, of those that did not fail */
  uint64_t failed_images;
} jetpeg_stats;

typedef struct jetpeg_batch_options {
  size_t struct_size;
  /* Called once, on any thread, when every result is written, with what jetpeg_job_wait will
   * return. It may submit more work, but must not wait for or destroy a job or the context. */
  void (*on_done)(void* user_data, jetpeg_status status);
  void* user_data;
  /* Without a queue, nothing else may use the device planes from the call until it is done. */
  jetpeg_queue queue;
  jetpeg_stats* stats;      /* filled with the results, at a small cost; may be NULL */
  const char* const* names; /* what a trace calls each item; they are copied, and any may be NULL */
  /* Lets you stop a call that waits; the _async calls refuse it. It is called about every 50 ms on
   * the calling thread, with `user_data`. Return other than 0 to cancel all images that are not
   * done, some of which may be left half written. It must not destroy the context, and it may use
   * the context only if that is a CPU context. */
  int (*should_cancel)(void* user_data);
} jetpeg_batch_options;

/* Decodes `count` images, waits for them, and writes `count` results. A bad image fails alone.
 * Returns JETPEG_OK, JETPEG_SOME_FAILED, or an error if the call itself was wrong, in which case
 * nothing has run. Set `struct_size` in the first result. `options` may be NULL. */
JETPEG_API jetpeg_status jetpeg_decode(jetpeg_context* context, const jetpeg_decode_item* items,
                                       jetpeg_result* results, size_t count,
                                       const jetpeg_batch_options* options);

/* The handle of a batch that runs in the background. */
typedef struct jetpeg_job jetpeg_job;

/* Starts what jetpeg_decode does, and returns. The items, requests and options are copied; the
 * files, the planes and `results` must stay in place until the job is done. Pass NULL for `job` if
 * you need no handle, as when `on_done` tells you enough. Jobs start in the order of the calls.
 *
 * With a queue, the call itself reads the headers and enqueues the work. It blocks if earlier jobs
 * hold all of the scratch memory, until one of them is done: see docs/devices.md. */
JETPEG_API jetpeg_status jetpeg_decode_async(jetpeg_context* context,
                                             const jetpeg_decode_item* items,
                                             jetpeg_result* results, size_t count,
                                             const jetpeg_batch_options* options, jetpeg_job** job);

/* ---- Resizing pixels ------------------------------------------------------------------------ */

typedef struct jetpeg_resize_item {
  size_t struct_size;
  /* The source: 8-bit pixels in one of the RGB or BGR layouts, or in JETPEG_LAYOUT_Y. Alpha is not
   * read. */
  uint32_t source_width, source_height;
  uint32_t source_layout;
  uint32_t source_memory; /* JETPEG_MEMORY_* */
  jetpeg_plane source_planes[JETPEG_MAX_PLANES];
  /* As for decoding, and its crop chooses the region of the source. Its layout is one of the same
   * layouts, and is Y only if the source's is. What only a file has must be zero: `reduce`,
   * `max_scans`, `max_memory`, `max_work`, `accept`, `tables`, `yuv_color_space`, and the flags
   * JETPEG_STRICT, _ORIENT and _DRAFT. The sample types _UINT16 and _STORED are refused too. */
  const jetpeg_request* request;
  jetpeg_plane planes[JETPEG_MAX_PLANES]; /* must not overlap any source of the batch */
  uint32_t memory;                        /* JETPEG_MEMORY_*: where `planes` are */
  /* To paste the output into a larger picture: `planes` hold a picture of this size, and the output
   * goes into it with its corner at `left`, `top`. The planes' slots are then not used. Leave all
   * four at zero if `planes` hold the output alone. */
  int32_t destination_width, destination_height;
  int32_t left, top;
} jetpeg_resize_item;

/* As jetpeg_decode and jetpeg_decode_async. With a queue, sources in device memory are read after
 * the work that is already on it. */
JETPEG_API jetpeg_status jetpeg_resize(jetpeg_context* context, const jetpeg_resize_item* items,
                                       jetpeg_result* results, size_t count,
                                       const jetpeg_batch_options* options);
JETPEG_API jetpeg_status jetpeg_resize_async(jetpeg_context* context,
                                             const jetpeg_resize_item* items,
                                             jetpeg_result* results, size_t count,
                                             const jetpeg_batch_options* options, jetpeg_job** job);

/* ---- Jobs ----------------------------------------------------------------------------------- */

/* Once the job is done and its `on_done` has returned, these give JETPEG_OK or JETPEG_SOME_FAILED.
 * Until then poll gives JETPEG_PENDING, as does wait_for when its time is up. A forked child gets
 * JETPEG_ERROR_CANCELLED for a job that its parent had not finished. */
JETPEG_API jetpeg_status jetpeg_job_poll(jetpeg_job* job);
JETPEG_API jetpeg_status jetpeg_job_wait(jetpeg_job* job);
JETPEG_API jetpeg_status jetpeg_job_wait_for(jetpeg_job* job, uint32_t milliseconds);

/* Makes the images that have not started end with JETPEG_ERROR_CANCELLED, and does not wait. To
 * stop running images too, use a call that waits, with `should_cancel`. */
JETPEG_API void jetpeg_job_cancel(jetpeg_job* job);

/* Waits for the job, then frees it. Accepts NULL. */
JETPEG_API void jetpeg_job_destroy(jetpeg_job* job);

/* ---- Tracing -------------------------------------------------------------------------------- */

#define JETPEG_DEFAULT_MAX_TRACE_BYTES (UINT64_C(1) << 28)

/* Writes what all contexts of this process do to a file for the Perfetto UI: see docs/profiling.md.
 * Events past `max_bytes` (0 for the default) are dropped and counted. The file is valid at every
 * moment, so it opens however the program ends. If the JETPEG_TRACE variable names a file, the
 * first context starts a trace by itself. */
JETPEG_API jetpeg_status jetpeg_trace_start(const char* path, uint64_t max_bytes);

/* Fails if the file could not be written to its end. `dropped_events` may be NULL. */
JETPEG_API jetpeg_status jetpeg_trace_stop(uint64_t* dropped_events);

JETPEG_API int jetpeg_is_tracing(void);

/* Adds work of your own to the trace, such as reading a file. Call it on the thread that did the
 * work, as soon as that ends, with how long it took. `detail` may be NULL. Without a trace it does
 * nothing. */
JETPEG_API void jetpeg_trace_span(const char* name, const char* detail, uint64_t nanoseconds);

#ifdef __cplusplus
}
#endif

#endif
