//! usage: bindgen MODULE.wasm FOLDER NAME
//!
//! This is the one call of the `wasm-bindgen` command that the package needs. The command itself has a
//! test runner and a web server, which take minutes to build.

use std::env;
use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, module, folder, name] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: bindgen MODULE.wasm FOLDER NAME".into());
    };
    Bindgen::new()
        .input_path(module)
        .out_name(name)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(folder)?;
    Ok(())
}
