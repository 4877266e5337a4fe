#!/usr/bin/env bash
# Writes a manual page for the command and one for each of its own: tools/manual.sh JETPEG FOLDER
set -euo pipefail
jetpeg=$1 folder=$2
mkdir -p "$folder"

# NAME SUMMARY HELP_OPTION SEE_ALSO
write_page() {
  help2man --no-info --no-discard-stderr --manual="jetpeg manual" --help-option="$3" \
    --include=/dev/stdin --output="$folder/$1.1" "$jetpeg" <<END
[NAME]
$1 \\- $2
[EXIT STATUS]
0 if all was done, with warnings or not. 1 if an image or the run failed; the other images are still
written. 2 for wrong usage.
[SEE ALSO]
$4
END
}

pages=
while IFS=$'\t' read -r name summary; do
  write_page "jetpeg-$name" "${summary,}" "$name --help" ".BR jetpeg (1)"
  pages+=${pages:+$',\n'}".BR jetpeg-$name (1)"
done <<<"$("$jetpeg" --complete)"
write_page jetpeg "turn batches of JPEG files into pixels, and back" --help "$pages"
