"""The resident process of `thinkingbox play`, which keeps an open attempt's episode in memory between commands.

It is only a cache. Each action is stored in the run before it is answered, so any command can do without the process.

A command and the process exchange four lines of JSON over a Unix socket:

1. The command sends a digest of its interpreter and environment.
2. The process sends `true` if it would act just as the command itself would. Otherwise it exits.
3. The command sends its arguments, its working folder and its input.
4. The process sends the output and the exit status.

Until step 3, the command can still take the action itself with no risk that it is taken twice.
"""
