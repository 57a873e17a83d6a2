//! Images in a result. They travel beside its text, which only refers to them.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize, Serializer};

use super::recording;

/// An image for the model to look at. Return it alone, in [`Content`], or as a field of any output.
///
/// In the text it stands as `[image 1]`, and the image itself is in [`Outcome::images`](crate::Outcome::images).
#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(from = "Encoded")]
pub struct Image(Arc<Encoded>);

#[derive(PartialEq, Eq, Serialize, Deserialize)]
struct Encoded {
    media_type: String,
    data: String,
}

impl From<Encoded> for Image {
    fn from(encoded: Encoded) -> Self {
        Self(Arc::new(encoded))
    }
}

impl Image {
    /// An image file's bytes, with a media type such as `image/webp`.
    pub fn new(media_type: impl Into<String>, bytes: impl AsRef<[u8]>) -> Self {
        Self::from_base64(media_type, BASE64_STANDARD.encode(bytes))
    }

    /// An image that is already in standard Base64.
    pub fn from_base64(media_type: impl Into<String>, data: impl Into<String>) -> Self {
        Encoded { media_type: media_type.into(), data: data.into() }.into()
    }

    /// A PNG file's bytes.
    pub fn png(bytes: impl AsRef<[u8]>) -> Self {
        Self::new("image/png", bytes)
    }

    /// A JPEG file's bytes.
    pub fn jpeg(bytes: impl AsRef<[u8]>) -> Self {
        Self::new("image/jpeg", bytes)
    }

    /// Such as `image/png`.
    pub fn media_type(&self) -> &str {
        &self.0.media_type
    }

    /// The image in standard Base64, as every provider takes it.
    pub fn base64(&self) -> &str {
        &self.0.data
    }

    /// Attaches the image to the result that is being written, and gives the text that stands for it.
    fn attach(&self) -> Option<String> {
        recording::add(|recording| {
            recording.images.push(self.clone());
            format!("[image {}]", recording.images.len())
        })
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({}, {} bytes of Base64)", self.media_type(), self.base64().len())
    }
}

/// Anywhere but in a tool's result, an image is written as its `media_type` and `data`.
impl Serialize for Image {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.attach() {
            Some(reference) => serializer.serialize_str(&reference),
            None => self.0.serialize(serializer),
        }
    }
}

/// Text and images in order.
///
/// ```
/// use toolwright::{Content, Image};
///
/// let chart = Content::new().text("Sales by month:").image(Image::png(b"\x89PNG.."));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Content(Vec<Block>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
enum Block {
    Text(String),
    Image(Image),
}

impl Content {
    /// No content yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a line or paragraph of text.
    #[must_use]
    pub fn text(mut self, text: impl Into<String>) -> Self {
        self.0.push(Block::Text(text.into()));
        self
    }

    /// Adds an image.
    #[must_use]
    pub fn image(mut self, image: Image) -> Self {
        self.0.push(Block::Image(image));
        self
    }
}

/// Anywhere but in a tool's result, content is written as a list of its texts and images.
impl Serialize for Content {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let lines = self.0.iter().map(|block| match block {
            Block::Text(text) => Some(text.clone()),
            Block::Image(image) => image.attach(),
        });
        match lines.collect::<Option<Vec<_>>>() {
            Some(lines) => serializer.serialize_str(&lines.join("\n")),
            None => self.0.serialize(serializer),
        }
    }
}

macro_rules! described_as_text {
    ($($type:ident)*) => {$(
        impl JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                concat!("toolwright::", stringify!($type)).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({ "type": "string" })
            }
        }
    )*};
}

described_as_text!(Image Content);
