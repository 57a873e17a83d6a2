//! An outcome in rig's terms, so that its hooks and traces see a failure as one.

use rig_agent::core::message::{ImageMediaType, MimeType, ToolResultContent};
use rig_agent::core::tool::{ToolErrorKind, ToolExecutionError, ToolOutput};

use crate::{ErrorKind, Outcome};

pub fn to_rig(outcome: Outcome) -> Result<ToolOutput, ToolExecutionError> {
    if let Some(failure) = outcome.failure() {
        let error = ToolExecutionError::new(kind(failure.kind()), &failure.message);
        return Err(error
            .with_code(failure.kind().as_str())
            .with_retryable(failure.retryable)
            .with_model_feedback(outcome.into_text()));
    }
    let images = outcome.images().iter().map(|image| {
        ToolResultContent::image_base64(image.base64(), ImageMediaType::from_mime_type(image.media_type()), None)
    });
    let mut content: Vec<_> = images.collect();
    content.insert(0, ToolResultContent::text(outcome.into_text()));
    ToolOutput::content(content)
}

fn kind(kind: ErrorKind) -> ToolErrorKind {
    match kind {
        ErrorKind::InvalidArguments => ToolErrorKind::InvalidArgs,
        ErrorKind::Timeout => ToolErrorKind::Timeout,
        ErrorKind::Cancelled => ToolErrorKind::Cancelled,
        ErrorKind::NotFound | ErrorKind::UnknownTool => ToolErrorKind::NotFound,
        ErrorKind::Unauthenticated | ErrorKind::PermissionDenied => ToolErrorKind::PermissionDenied,
        ErrorKind::RateLimited => ToolErrorKind::RateLimited,
        ErrorKind::Network => ToolErrorKind::Network,
        ErrorKind::Unavailable | ErrorKind::CircuitOpen | ErrorKind::BadResponse => ToolErrorKind::Provider,
        _ => ToolErrorKind::Other,
    }
}
