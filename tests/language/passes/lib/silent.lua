silent_ran = true
