// (func (export "spin") (param i32) (loop (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1))))))
const hex = '0061736d01000000' + '01050160017f00' + '03020100' + '070801047370696e0000' + '0a10010e000340200041016b22000d000b0b';
const { spin } = new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(hex, 'hex'))).exports;
for (let round = 0; round < 100; round++) spin(1e7);
