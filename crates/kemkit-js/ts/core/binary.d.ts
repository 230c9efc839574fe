/** The WebAssembly module, in hex, which gzip compresses far better than base64. The build writes it. */
declare const binary: string;
export default binary;
