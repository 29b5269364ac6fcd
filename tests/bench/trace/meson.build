executable('trace_calls', 'calls.c')
