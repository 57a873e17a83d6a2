//! The four sentences of each kind of failure, in English and Chinese.

use crate::failure::ErrorKind;

pub(super) struct Sentences {
    /// For the model: what happened.
    pub what: [&'static str; 2],
    /// For the model: what to do.
    pub next: [&'static str; 2],
    /// For the person: what happened.
    pub reason: [&'static str; 2],
    /// For the person: what to do.
    pub action: [&'static str; 2],
}

const NEXT_REPORT_GAP: [&str; 2] =
    ["Tell the person what could not be done, and do not invent the data.", "告诉用户哪些内容未能完成，不要编造数据。"];
const TRY_LATER: [&str; 2] = ["Please try again in a moment.", "请稍后再试。"];
const REPHRASE: [&str; 2] = ["Please rephrase the request.", "请换一种说法。"];

pub(super) fn sentences(kind: ErrorKind) -> Sentences {
    match kind {
        ErrorKind::Network => Sentences {
            what: ["the service could not be reached", "无法连接到服务"],
            next: NEXT_REPORT_GAP,
            reason: ["The service could not be reached.", "无法连接到服务。"],
            action: TRY_LATER,
        },
        ErrorKind::Timeout => Sentences {
            what: ["the service did not answer in time", "服务未能及时响应"],
            next: NEXT_REPORT_GAP,
            reason: ["The service took too long to answer.", "服务响应超时。"],
            action: TRY_LATER,
        },
        ErrorKind::Unavailable => Sentences {
            what: ["the service is unavailable", "服务暂时不可用"],
            next: NEXT_REPORT_GAP,
            reason: ["The service is unavailable right now.", "服务暂时不可用。"],
            action: TRY_LATER,
        },
        ErrorKind::CircuitOpen => Sentences {
            what: ["calls are paused after repeated failures", "因多次失败，调用已暂停"],
            next: NEXT_REPORT_GAP,
            reason: ["The service keeps failing, so it is being given a rest.", "服务连续出错，已暂停使用。"],
            action: TRY_LATER,
        },
        ErrorKind::RateLimited => Sentences {
            what: ["too many requests", "请求过于频繁"],
            next: NEXT_REPORT_GAP,
            reason: ["The service is busy.", "服务繁忙。"],
            action: TRY_LATER,
        },
        ErrorKind::TooLarge => Sentences {
            what: ["the request or its result is too large", "请求或其结果过大"],
            next: ["Ask for less, or split the work into smaller calls.", "请减少请求的内容，或拆分为多次较小的调用。"],
            reason: ["That is too much to handle at once.", "内容过多，无法一次处理。"],
            action: ["Please ask for less.", "请缩小请求范围。"],
        },
        ErrorKind::InvalidArguments => Sentences {
            what: ["the arguments are not valid", "参数无效"],
            next: [
                "Correct the arguments and call again. If you lack a value, ask the person for it.",
                "请修正参数后再次调用。如果缺少某个值，请向用户询问。",
            ],
            reason: ["Some details of the request were not valid.", "请求中的部分信息无效。"],
            action: ["Please check them, or rephrase the request.", "请检查这些信息，或换一种说法。"],
        },
        ErrorKind::UnknownTool => Sentences {
            what: ["there is no such tool", "没有这个工具"],
            next: [
                "Call only the tools that you were given. If none fits, tell the person.",
                "只能调用已提供的工具。如果没有合适的工具，请告诉用户。",
            ],
            reason: ["That action is not available.", "该操作不可用。"],
            action: REPHRASE,
        },
        ErrorKind::Unauthenticated => Sentences {
            what: ["the credentials are missing or have expired", "凭据缺失或已过期"],
            next: [
                "Do not call again. Ask the person to reconnect the account, and do not invent the data.",
                "不要再次调用。请用户重新连接账户，不要编造数据。",
            ],
            reason: ["The account is not connected.", "账户未连接。"],
            action: ["Please sign in again.", "请重新登录。"],
        },
        ErrorKind::PermissionDenied => Sentences {
            what: ["this is not permitted", "没有执行此操作的权限"],
            next: [
                "Do not call again or look for a way around it. Tell the person that this is not permitted.",
                "不要再次调用，也不要设法绕过。告诉用户此操作未获许可。",
            ],
            reason: ["This is not permitted.", "此操作未获许可。"],
            action: ["If you need it, please ask for access.", "如有需要，请申请权限。"],
        },
        ErrorKind::NotFound => Sentences {
            what: ["nothing was found", "未找到相应内容"],
            next: [
                "Call again only with other arguments. Otherwise tell the person that nothing was found, and do not invent the data.",
                "只有更换参数后才可再次调用；否则告诉用户未找到，不要编造数据。",
            ],
            reason: ["That could not be found.", "未找到相应内容。"],
            action: ["Please check the name or number.", "请核对名称或编号。"],
        },
        ErrorKind::Rejected => Sentences {
            what: ["the request was refused", "请求被拒绝"],
            next: [
                "Do not repeat this call. Tell the person why it was refused and ask how to go on.",
                "不要重复此调用。告诉用户被拒绝的原因，并询问如何继续。",
            ],
            reason: ["The request was refused.", "请求被拒绝。"],
            action: ["Please check the details or try something else.", "请核对信息或尝试其他方式。"],
        },
        ErrorKind::Privacy => Sentences {
            what: ["a data-protection problem was found", "发现数据保护问题"],
            next: [
                "Stop. Call no more tools and repeat no personal data. Tell the person that this needs human review.",
                "立即停止。不要再调用任何工具，也不要复述个人数据。告诉用户此事需要人工审核。",
            ],
            reason: ["This conversation was stopped to protect personal data.", "为保护个人数据，本次对话已停止。"],
            action: ["Please contact support.", "请联系客服。"],
        },
        ErrorKind::BadResponse => Sentences {
            what: ["the service's answer was unusable", "服务返回的内容无法使用"],
            next: NEXT_REPORT_GAP,
            reason: ["The service gave an unusable answer.", "服务返回了无法使用的结果。"],
            action: TRY_LATER,
        },
        ErrorKind::Cancelled => Sentences {
            what: ["the call was cancelled", "调用已取消"],
            next: ["Do not call again unless the person asks for it.", "除非用户要求，否则不要再次调用。"],
            reason: ["The request was cancelled.", "请求已取消。"],
            action: ["Ask again if you still need it.", "如仍有需要，请重新提出。"],
        },
        ErrorKind::Internal => Sentences {
            what: ["the tool failed unexpectedly", "工具发生意外错误"],
            next: NEXT_REPORT_GAP,
            reason: ["Something went wrong on our side.", "我们这边出了问题。"],
            action: ["Please try again later, or contact support.", "请稍后再试，或联系客服。"],
        },
    }
}
