#compdef jetpeg
local -a lines
lines=(${(f)"$(${~words[1]} --complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
if (($#lines)); then
  lines=(${lines/$'\t'/:})
  _describe jetpeg lines
else
  _files
fi
