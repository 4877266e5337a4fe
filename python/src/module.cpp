#include "binding.h"

namespace jetpeg::python {
namespace {

void translate(const std::exception_ptr& failure, void* /*unused*/) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    const nb::object raised =
        nb::module_::import_("jetpeg._errors")
            .attr("from_status")(jetpeg_status_name(error.status()), as_str(error.what()));
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
  }
}

void bind_all(nb::module_& module) {
  nb::set_leak_warnings(false);  // the default contexts live as long as the process
  nb::register_exception_translator(translate);
  module.def("version", jetpeg_version);
  module.def("status_name", jetpeg_status_name);
  module.def("warning_name", jetpeg_warning_name);
  module.def("format_name", jetpeg_format_name);
  bind_settings(module);
  bind_headers(module);
  bind_devices(module);
  bind_observing(module);
  bind_batches(module);
}

}  // namespace
}  // namespace jetpeg::python

// NOLINTNEXTLINE: the macro's names and casts are nanobind's
NB_MODULE(_core, module) { jetpeg::python::bind_all(module); }
