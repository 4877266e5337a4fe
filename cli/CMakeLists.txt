# Targets of cli/.
