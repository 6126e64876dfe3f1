// @ts-check
// Runs a WASI program with this process's environment, and the file system as it is:
//   node wasi.cjs PROGRAM ARGUMENT...
// The program's current folder is the root, so give it absolute paths.
'use strict';

const { readFileSync } = require('node:fs');
const { WASI } = require('node:wasi');

/** @type {string[]} */
const args = process.argv.slice(2);
const wasi = new WASI({
    version: 'preview1',
    args,
    env: process.env,
    preopens: { '/': '/' },
    returnOnExit: true,
});
const program = new WebAssembly.Module(readFileSync(args[0]));
const instance = new WebAssembly.Instance(program, { wasi_snapshot_preview1: wasi.wasiImport });
process.exitCode = wasi.start(instance);
