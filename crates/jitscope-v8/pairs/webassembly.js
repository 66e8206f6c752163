// Its one function counts down from its argument.
const bytes = Buffer.from('0061736d0100000001050160017f0003020100070801047370696e00000a10010e000340200041016b22000d000b0b', 'hex');
const { spin } = new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports;
exports.slow = () => spin(2e6); // culprit
exports.fixed = () => spin(2e3);
