# Targets of tests/.
