"""Runs WebAssembly in Wasmtime, which writes a jitdump. The argument is how much work to do."""

import sys

import wasmtime  # type: ignore[import-not-found]

TEXT = """(module
  (func $fibonacci (param $n i32) (result i32)
    (if (result i32) (i32.lt_s (local.get $n) (i32.const 2))
      (then (local.get $n))
      (else (i32.add
        (call $fibonacci (i32.sub (local.get $n) (i32.const 1)))
        (call $fibonacci (i32.sub (local.get $n) (i32.const 2)))))))
  (func $count (param $n i32)
    (loop (br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1))))))
  (func $main (export "main") (param $n i32)
    (call $count (i32.mul (call $fibonacci (local.get $n)) (i32.const 8)))))"""

config = wasmtime.Config()
config.profiler = "jitdump"
store = wasmtime.Store(wasmtime.Engine(config))
instance = wasmtime.Instance(store, wasmtime.Module(store.engine, TEXT), [])
instance.exports(store)["main"](store, int(sys.argv[1]))
