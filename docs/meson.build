scdoc = find_program('scdoc', native: true, required: false)
