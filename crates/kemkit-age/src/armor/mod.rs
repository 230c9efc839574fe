//! An age file as text: base64 between a BEGIN and an END line.

mod layout;
mod reader;
mod writer;

pub use layout::ARMOR_LABEL;
pub(crate) use layout::SharedLayout;
pub(crate) use reader::decode;
pub use writer::ArmorWriter;
