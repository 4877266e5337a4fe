// libjpeg's objects with destructors, and with errors as exceptions. For this library's own use.
#pragma once

#include <array>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

// jpeglib.h needs FILE and size_t, and jerror.h needs its version number.
#include <jpeglib.h>

#include <jerror.h>

#include "support/plane.h"

// Before that release, some depths or all but 8 bits are missing.
#define JETPEG_PEER_IS_CURRENT (LIBJPEG_TURBO_VERSION_NUMBER >= 3001000)

namespace jetpeg::test {

class LibjpegError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class Struct>
class Libjpeg : public Struct {
 public:
  Libjpeg() : Struct{} {
    this->err = jpeg_std_error(&errors_);
    this->client_data = &warnings_;
    errors_.error_exit = [](j_common_ptr codec) {
      std::array<char, JMSG_LENGTH_MAX> text{};
      codec->err->format_message(codec, text.data());
      throw LibjpegError(text.data());
    };
    errors_.emit_message = [](j_common_ptr codec, int level) {
      if (level >= 0) return;
      static_cast<std::vector<int>*>(codec->client_data)->push_back(codec->err->msg_code);
    };
    if constexpr (std::is_same_v<Struct, jpeg_compress_struct>) {
      jpeg_create_compress(this);
    } else {
      jpeg_create_decompress(this);
    }
  }
  Libjpeg(const Libjpeg&) = delete;
  Libjpeg& operator=(const Libjpeg&) = delete;
  ~Libjpeg() { jpeg_destroy(common()); }

  j_common_ptr common() { return reinterpret_cast<j_common_ptr>(static_cast<Struct*>(this)); }
  [[nodiscard]] const std::vector<int>& warnings() const { return warnings_; }

 private:
  jpeg_error_mgr errors_{};
  std::vector<int> warnings_;  // JWRN_*
};

using Compressor = Libjpeg<jpeg_compress_struct>;
using Decompressor = Libjpeg<jpeg_decompress_struct>;

// A plane for each component, padded to whole MCUs, for libjpeg's raw data calls.
template <class Codec>
Planes make_raw_planes(const Codec& codec) {
  Planes planes;
  for (int i = 0; i < codec.num_components; ++i) {
    const jpeg_component_info& component = codec.comp_info[i];
    planes.emplace_back(size_t{component.width_in_blocks + MAX_SAMP_FACTOR} * DCTSIZE,
                        size_t{codec.total_iMCU_rows} * component.v_samp_factor * DCTSIZE);
  }
  return planes;
}

// Passes each MCU row of those planes to jpeg_read_raw_data or jpeg_write_raw_data.
template <class Codec, class Transfer>
void transfer_raw_planes(Codec& codec, Planes& planes, Transfer transfer) {
  std::array<std::array<JSAMPROW, size_t{MAX_SAMP_FACTOR} * DCTSIZE>, MAX_COMPONENTS> rows{};
  std::array<JSAMPARRAY, MAX_COMPONENTS> image{};
  for (size_t mcu_row = 0; mcu_row < codec.total_iMCU_rows; ++mcu_row) {
    for (size_t i = 0; i < planes.size(); ++i) {
      const size_t count = planes[i].rows / codec.total_iMCU_rows;
      for (size_t y = 0; y < count; ++y) rows.at(i).at(y) = planes[i].row(mcu_row * count + y);
      image.at(i) = rows.at(i).data();
    }
    transfer(&codec, image.data(), codec.max_v_samp_factor * DCTSIZE);
  }
}

}  // namespace jetpeg::test
