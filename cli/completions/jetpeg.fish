function __jetpeg_complete
    set -l before (commandline --tokenize --cut-at-cursor --current-process)
    set -l word (commandline --current-token)
    jetpeg --complete $before[2..] "$word" 2>/dev/null | string match --entire --regex .
    or __fish_complete_path "$word"
end
complete --command jetpeg --no-files --arguments '(__jetpeg_complete)'
