//! An age file as text: base64 between a BEGIN and an END line.

mod decoder;
mod layout;
mod reader;
mod writer;

pub(crate) use decoder::Decoder;
pub use layout::ARMOR_LABEL;
pub(crate) use layout::SharedLayout;
pub(crate) use reader::ArmorReader;
pub use writer::ArmorWriter;
