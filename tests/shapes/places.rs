//! Where tools are declared: modules, other crates, macros, and under hostile lints.

#[path = "../../ui-tests/crates/alone/hostile.rs"]
#[expect(dead_code, reason = "in a test, nothing is public")]
mod hostile;

use toolwright::{ErrorKind, ToolError, Toolbox, ToolboxBuilder, tool, tools};

use crate::{answer, json, names, toolbox};

mod shop {
    pub use self::inner::price as cost;

    pub(super) mod inner {
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        struct Private(u8);

        /// The price.
        #[toolwright::tool(read)]
        pub async fn price() -> u8 {
            3
        }

        /// Doubles.
        #[toolwright::tool(read)]
        #[expect(private_interfaces)]
        pub(crate) async fn double(value: Private) -> Private {
            Private(value.0 * 2)
        }
    }
}

#[tokio::test]
async fn a_tool_is_named_through_paths_aliases_and_globs_and_stays_a_function() {
    use shop::cost as renamed;
    use shop::inner::*;
    assert_eq!(renamed().await, 3);
    for list in [tools![renamed], tools![price], tools![shop::cost], tools![crate::places::shop::inner::price]] {
        assert_eq!(answer(toolbox(list).call("price", "{}").await), "3");
    }
}

#[tokio::test]
async fn a_tool_may_have_types_that_are_private_to_its_module() {
    assert_eq!(answer(toolbox(tools![shop::inner::double]).call("double", r#"{"value":2}"#).await), "4");
}

#[tokio::test]
async fn tools_come_from_other_crates_and_through_a_renamed_dependency() {
    let builder = Toolbox::builder().tools(toolwright_renamed::all() + toolwright_alone::all!());
    let toolbox = builder.toolset(toolwright_renamed::Door).build().unwrap();
    assert_eq!(answer(toolbox.call("greet", r#"{"name":"Bo"}"#).await), "Hello, Bo");
    assert_eq!(answer(toolbox.call("part", r#"{"name":"Bo"}"#).await), "Goodbye, Bo");
    assert_eq!(json(&toolbox.call("welcome", r#"{"name":"Bo"}"#).await)["result"], "Hello, Bo");
}

#[tokio::test]
async fn hostile_lints_and_shadowed_names_change_nothing_in_either_edition() {
    use toolwright_alone::hostile as older;
    let builders: [ToolboxBuilder; 2] = [
        Toolbox::builder().tools(hostile::all()).toolset(hostile::Till([5; 4])),
        Toolbox::builder().tools(older::all()).toolset(older::Till([5; 4])),
    ];
    for builder in builders {
        let chat = builder.state(3_u32).build().unwrap().conversation().context(false);
        assert_eq!(answer(chat.call("repeat", r#"{"text":"ha"}"#).await), "haha!");
        assert_eq!(json(&chat.call("repeat", r#"{"text":"busy"}"#).await)["result"], "busy");
        assert_eq!(answer(chat.call("join", r#"{"texts":["a","b"],"between":"-"}"#).await), r#"["a-b"]"#);
        assert_eq!(answer(chat.call("pay", r#"{"order":1}"#).await), "6");
    }
}

#[tokio::test]
async fn a_macro_may_supply_any_piece_of_a_tool() {
    macro_rules! declare {
        ($(#[$doc:meta])* $visibility:vis $name:ident($parameter:ident: $type:ty = $default:expr) -> $returns:ty,
         $timeout:literal, $retries:expr, $most:expr, $backup:path, $kind:ident, $body:block) => {
            $(#[$doc])*
            #[tool(read, timeout = $timeout, retry = $retries, fallback = [$backup], model_message($kind = "Stop."))]
            $visibility async fn $name(#[arg(default = $default, length(max = $most))] $parameter: $type) -> $returns $body
        };
    }
    declare!(
        /// Measures.
        pub measure(text: &str = "abc") -> Result<usize, ToolError>, "5s", 2, 1 + 2, shop::cost, not_found,
        { if text.is_empty() { Err(ErrorKind::Internal.into()) } else { Ok(text.len()) } }
    );
    let toolbox = toolbox(tools![measure]);
    assert_eq!(toolbox.tool("measure").unwrap().policy.to_string(), "read, retry 2, timeout 5s");
    assert_eq!(answer(toolbox.call("measure", "{}").await), "3");
    assert_eq!(json(&toolbox.call("measure", r#"{"text":""}"#).await)["source"], "price");
}

#[tokio::test]
async fn a_macro_may_declare_and_list_many_tools() {
    macro_rules! constants {
        ($($name:ident = $value:literal),*) => {{
            $(
                #[doc = concat!("The number ", $value, ".")]
                #[tool(read)]
                fn $name() -> u8 {
                    $value
                }
            )*
            constants!(@list $($name),*)
        }};
        (@list $($tool:path),*) => { tools![$($tool),*] };
    }
    let toolbox = toolbox(constants!(one = 1, two = 2));
    assert_eq!(toolbox.tool("two").unwrap().description, "The number 2.");
    assert_eq!(answer(toolbox.call("one", "{}").await), "1");
}

#[test]
#[deny(deprecated)]
fn a_deprecated_function_warns_its_callers_and_not_its_own_glue() {
    /// The old way.
    #[tool]
    #[deprecated = "use the new way"]
    async fn old() {}
    struct Older;
    #[toolwright::toolset]
    impl Older {
        /// The older way.
        #[tool]
        #[deprecated]
        fn older(&self) {}
    }
    #[expect(deprecated)]
    drop(old());
    /// The new way.
    #[tool(fallback = [old])]
    #[allow(deprecated)]
    async fn new() {}
    assert_eq!(names(&Toolbox::builder().tools(tools![new]).toolset(Older).build().unwrap()), ["new", "older"]);
}

#[tokio::test]
async fn a_tool_may_have_a_name_that_generated_code_uses() {
    macro_rules! named {
        ($($name:ident)*) => {{
            $(
                /// Says its name.
                #[tool(read)]
                async fn $name(#[arg(default)] _reply: u8) -> &'static str {
                    stringify!($name)
                }
            )*
            tools![$($name),*]
        }};
    }
    let toolbox = toolbox(named!(rung reply output input0 make tool0 messages));
    for name in names(&toolbox) {
        assert_eq!(answer(toolbox.call(name, "{}").await), name);
    }
}

#[test]
fn a_list_may_have_conditional_entries() {
    assert_eq!(
        names(&toolbox(tools![
            #[cfg(any())]
            absent,
            #[cfg(test)]
            shop::cost
        ])),
        ["price"]
    );
}

#[tokio::test]
async fn a_tool_may_shadow_an_outer_function_or_a_crate() {
    /// Has the name of a crate.
    #[tool(read)]
    async fn url() -> String {
        ::url::Url::parse("https://example.com").unwrap().into()
    }
    /// Has the name of an import.
    #[tool(read, fallback = [url])]
    async fn names() -> Result<(), ErrorKind> {
        Err(ErrorKind::Unavailable)
    }
    assert_eq!(json(&toolbox(tools![names, url]).call("names", "{}").await)["result"], "https://example.com/");
}
