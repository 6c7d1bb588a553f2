//! Removes what would change how Luau compiles a file.

use full_moon::LuaVersion;
use full_moon::tokenizer::{Lexer, LexerResult, Symbol, TokenType};

/// Blanks `--!` comments and `@native`. They would raise Luau's optimisation level, at which a
/// closure's captured variables no longer match its source.
pub fn blank_directives(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    if text.contains("--!") || text.contains('@') {
        let mut lexer = Lexer::new_lazy(text, LuaVersion::luau());
        let mut at_sign = None;
        while let Some(LexerResult::Ok(token) | LexerResult::Recovered(token, _)) = lexer.process_next() {
            let (start, end) = (token.start_position().bytes(), token.end_position().bytes());
            match (token.token_type(), at_sign.take()) {
                (TokenType::SingleLineComment { comment }, _) if comment.starts_with('!') => {
                    bytes[start + 2] = b' '
                }
                (TokenType::Symbol { symbol: Symbol::AtSign }, _) => at_sign = Some(start),
                (TokenType::Identifier { identifier }, Some(from)) if identifier.as_str() == "native" => {
                    bytes[from..end].fill(b' ')
                }
                (TokenType::Eof, _) => break,
                _ => {}
            }
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
