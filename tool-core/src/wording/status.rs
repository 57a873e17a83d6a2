//! The phrases of live status and of the console, in English and Chinese.

macro_rules! phrases {
    ($($name:ident $english:literal $chinese:literal)*) => {
        /// A line or label of a status display, as [`Phrase::Status`](super::Phrase::Status). Each variant's doc is its
        /// English text.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum StatusPhrase {
            $(#[doc = concat!("`` ", $english, " ``")] $name,)*
        }

        impl StatusPhrase {
            /// Every phrase of this table.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub(super) fn texts(self) -> [&'static str; 2] {
                match self {
                    $(Self::$name => [$english, $chinese],)*
                }
            }
        }
    };
}

phrases! {
    // Titles.
    Running "Running {tool}" "正在运行 {tool}"
    AwaitingApproval "Waiting for approval to run {tool}" "正在等待批准运行 {tool}"
    Retrying "Retrying {tool} ({retry} of {limit})" "正在重试 {tool}（第 {retry} 次，共 {limit} 次）"
    FallingBack "Trying {tool} instead" "正在改用 {tool}"
    Untracked "No news from {tool}" "暂无 {tool} 的最新状态"
    Done "Finished {tool}" "{tool} 已完成"
    LateSuccess "{tool} went through after all" "{tool} 最终已完成"
    Partial "Partial result from {tool}" "{tool} 只返回了部分结果"
    Fallback "Backup result for {tool}" "{tool} 使用了备用结果"
    Stale "Saved result for {tool}" "{tool} 使用了之前保存的结果"
    Failed "Could not finish {tool}" "{tool} 未能完成"
    Unconfirmed "No confirmation from {tool}" "{tool} 的结果尚未确认"
    Cancelled "Stopped {tool}" "{tool} 已停止"

    // Buttons.
    TryAgain "Try again" "重试"
    GoOn "Go on with this" "使用现有结果继续"
    GoOnWithout "Go on without it" "跳过并继续"
    Rephrase "Rephrase" "换一种说法"
    Reconnect "Reconnect account" "重新连接账户"

    // Around them.
    Region "Tool activity" "工具运行状态"
    Countdown "in {wait}" "{wait}后"
    ButtonWait "{action} in {wait}" "{wait}后{action}"
    Offline "The connection was lost, so this may be out of date." "连接已中断，此处的状态可能已过时。"
    PressFailed "That did not go through. Please try it once more." "操作未成功，请再试一次。"

    // The console.
    ConsoleTitle "Toolwright console" "Toolwright 控制台"
    ConsoleWarning "Calls made here run the real functions." "此处的调用会运行真实的函数。"
    ConsoleReset "New conversation" "新建对话"
    ConsoleTry "Try a tool" "试用工具"
    ConsoleTool "Tool" "工具"
    ConsoleArguments "Arguments" "参数"
    ConsoleCall "Call" "调用"
    ConsoleStop "Stop calls" "停止调用"
    ConsoleFaults "Faults and breakers" "故障与熔断器"
    ConsoleFault "Injected fault" "注入的故障"
    ConsoleTimes "For" "持续"
    ConsoleAlways "every attempt" "每次尝试"
    ConsoleNextAttempts "the next {count}" "接下来 {count} 次"
    ConsoleBreaker "Breaker" "熔断器"
    ConsoleBreakerClosed "closed, failures: {count}" "闭合，失败 {count} 次"
    ConsoleBreakerOpen "open" "断开"
    ConsoleBreakerHalfOpen "half open" "半开"
    ConsolePerson "What the person sees" "用户看到的内容"
    ConsoleCalls "Calls, and what the model reads" "调用过程及模型读到的内容"
    ConsoleNoCalls "No calls yet." "尚无调用。"
}

impl From<StatusPhrase> for super::Phrase {
    fn from(phrase: StatusPhrase) -> Self {
        Self::Status(phrase)
    }
}
