// A preload of the user's, which sees the process before the program does.
console.log('early', process.permission ? undefined : process.execArgv, process.env.NODE_OPTIONS);
