/** The WebAssembly module, with one character for each byte. The build writes it. */
declare const binary: string;
export default binary;
