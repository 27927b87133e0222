#include <fmt/format.h>

#include <vector>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include "protocol/base/text.hpp"
#include "server/http/openapi.hpp"

namespace carom::http {
namespace {

constexpr std::string_view kOpening = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Carom API</title>
<link rel="icon" href="../../icon.svg">
<link rel="stylesheet" href="docs.css">
<nav aria-label="Contents"><a class="home" href="../../">Carom</a>{nav}<a class="tag" href="#schemas">Schemas</a></nav>
<main>
<h1>Carom API <small>{version}</small></h1>
<p>{description} Programs can read all of this from <a href="openapi.json">openapi.json</a>.</p>
<p>The examples take the server's address from <code>$CAROM</code>. If it has a token, add
<code>-H "Authorization: Bearer $TOKEN"</code>. Errors are <a href="#Problem">problem documents</a>, and a refused
change changes nothing.</p>
<pre tabindex="0">CAROM=http://127.0.0.1:8080</pre>
)";

std::string escaped(std::string_view text) {
  static const Fields kEntities{{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}};
  std::string html(text);
  for (const auto& [sign, entity] : kEntities) boost::replace_all(html, sign, entity);
  return html;
}

// Descriptions use one piece of Markdown: `code`.
std::string prose(Value text) {
  if (!text.is_set()) return "";
  std::string html;
  bool in_code = false;
  for (const char letter : escaped(text.text())) {
    if (letter != '`') html += letter;
    if (letter == '`') html += std::exchange(in_code, !in_code) ? "</code>" : "<code>";
  }
  return html;
}

std::string uppercase(std::string_view text) { return boost::to_upper_copy(std::string(text)); }

std::string type_of(Value schema);

std::string either(Value choices, std::string (*describe)(Value)) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < choices.size(); ++i) parts.push_back(describe(choices[i]));
  return alternatives(parts);
}

std::string literal(Value value) { return "<code>" + escaped(dump_json(value.json())) + "</code>"; }

std::string type_of(Value schema) {
  if (schema["$ref"].is_set()) {
    const std::string_view path = schema["$ref"].text();
    return fmt::format(R"(<a href="#{0}">{0}</a>)", path.substr(path.rfind('/') + 1));
  }
  if (schema["const"].is_set()) return literal(schema["const"]);
  if (schema["enum"].is_set()) return either(schema["enum"], literal);
  if (schema["anyOf"].is_set()) return either(schema["anyOf"], type_of);
  if (schema["items"].is_set()) return "list of " + type_of(schema["items"]);
  if (schema["type"].is_list()) return either(schema["type"], prose);
  return schema["type"].is_set() ? prose(schema["type"]) : "any";
}

std::string row(std::string_view name, std::string_view type, std::string_view text) {
  return fmt::format("<tr><th scope=\"row\">{}<td>{}<td>{}\n", name, type, text);
}

std::string key_row(std::string_view name, Value schema, Value description, std::string_view remark) {
  std::string text = prose(description);
  if (schema["minimum"].is_set() && schema["maximum"].is_set() && schema["maximum"].number() < 1e15) {
    text += fmt::format(" From {} to {}.", readable(schema["minimum"].number()), readable(schema["maximum"].number()));
  }
  if (schema["default"].is_set()) text += fmt::format(" Default {}.", literal(schema["default"]));
  return row(fmt::format("<code>{}</code> <small>{}</small>", escaped(name), remark), type_of(schema), text);
}

std::string table(std::string_view caption, const std::string& rows) {
  return rows.empty() ? "" : fmt::format("<table><caption>{}</caption>\n{}</table>\n", caption, rows);
}

std::string curl_example(std::string_view method, std::string_view path, Value operation) {
  if (operation["responses"]["101"].is_set()) return "";
  std::string url = "$CAROM";
  for (const std::string_view part : split_list(path.substr(1), '/')) {
    url += '/' + (part.starts_with('{') ? '$' + uppercase(part.substr(1, part.size() - 2)) : std::string(part));
  }
  std::string command = fmt::format("curl {}\"{}\"", method == "get" ? "" : "-X " + uppercase(method) + ' ', url);
  if (const Value bodies = operation["requestBody"]["content"]; bodies.is_set()) {
    const Value body = bodies[bodies.key(0)];
    command += fmt::format(" \\\n  -H 'Content-Type: {}' \\\n  ", bodies.key(0));
    command += body["example"].is_set() ? fmt::format("-d '{}'", dump_json(body["example"].json()))
                                        : fmt::format("--data-binary @{}", body["x-example-file"].text());
  }
  const Value answers = operation["responses"]["200"]["content"];
  if (answers.is_set() && !answers["application/json"].is_set()) {
    command += answers["text/event-stream"].is_set() ? " -N" : " -OJ";
  }
  return fmt::format("<pre tabindex=\"0\">{}</pre>\n", escaped(command));
}

std::string content_of(Value content) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < content.size(); ++i) {
    const Value schema = content[content.key(i)]["schema"];
    parts.push_back(schema.is_set() ? type_of(schema) : escaped(content.key(i)));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string access_row(Value operation) {
  if (operation["x-role"].text() == "anyone") return "";
  const Value links = operation["x-links"];
  return row("Token", "At least " + literal(operation["x-role"]),
             links.is_set() ? "Or a link of the kind " + either(links, literal) + '.' : "");
}

std::string operation_html(std::string_view method, std::string_view path, Value operation) {
  std::string takes = access_row(operation), gives;
  for (std::size_t i = 0; i < operation["parameters"].size(); ++i) {
    const Value key = operation["parameters"][i];
    if (key["in"].text() != "path")
      takes += key_row(key["name"].text(), key["schema"], key["description"], key["in"].text());
  }
  if (operation["requestBody"].is_set()) takes += row("Body", content_of(operation["requestBody"]["content"]), "");
  std::vector<std::string> errors;
  const Value responses = operation["responses"];
  for (std::size_t i = 0; i < responses.size(); ++i) {
    const std::string_view status = responses.key(i);
    const Value response = responses[status];
    if (status < "400") gives += row(status, content_of(response["content"]), prose(response["description"]));
    if (status >= "400")
      errors.push_back(fmt::format(R"(<abbr title="{}">{}</abbr>)", prose(response["description"]), status));
  }
  gives += row("Errors", R"(<a href="#Problem">Problem</a>)", fmt::format("{}", fmt::join(errors, " ")));
  return fmt::format(R"(<section id="{}"><h3>{}</h3><p class="route"><b class="{}">{}</b> <code>{}</code></p><p>{}</p>)"
                     "\n{}{}{}</section>\n",
                     operation["operationId"].text(), prose(operation["summary"]), method, uppercase(method),
                     escaped(path), prose(operation["description"]), table("Takes", takes), table("Answers", gives),
                     curl_example(method, path, operation));
}

// Keys within keys are listed by their dotted paths.
std::string key_rows(Value schema, const std::string& prefix) {
  std::string rows;
  const Value keys = schema["properties"], required = schema["required"];
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const std::string name(keys.key(i));
    const Value key = keys[name];
    bool needed = false;
    for (std::size_t k = 0; k < required.size(); ++k) needed |= required[k].text() == name;
    rows += key_row(prefix + name, key, key["description"], needed ? "required" : "");
    rows += key_rows(key, prefix + name + '.') + key_rows(key["items"], prefix + name + "[].");
  }
  return rows;
}

std::string schemas_html(Value schemas) {
  std::string html = "<h2 id=\"schemas\">Schemas</h2>\n";
  for (std::size_t i = 0; i < schemas.size(); ++i) {
    const Value schema = schemas[schemas.key(i)];
    const std::string kinds = schema["oneOf"].is_set() ? " One of " + either(schema["oneOf"], type_of) + '.' : "";
    html += fmt::format("<section id=\"{0}\"><h3>{0}</h3><p>{1}{2}</p>\n{3}</section>\n", schemas.key(i),
                        prose(schema["description"]), kinds, table("Keys", key_rows(schema, "")));
  }
  return html;
}

}  // namespace

std::string api_page(const Document& openapi) {
  std::string nav, sections;
  const Value tags = openapi["tags"], paths = openapi["paths"];
  for (std::size_t t = 0; t < tags.size(); ++t) {
    const std::string tag = prose(tags[t]["name"]);
    nav += fmt::format(R"(<a class="tag" href="#tag-{}">{}</a>)", t, tag);
    sections += fmt::format("<h2 id=\"tag-{}\">{}</h2>\n", t, tag);
    for (std::size_t p = 0; p < paths.size(); ++p) {
      const Value methods = paths[paths.key(p)];
      for (std::size_t m = 0; m < methods.size(); ++m) {
        const Value operation = methods[methods.key(m)];
        if (operation["tags"][0] != tags[t]["name"]) continue;
        nav += fmt::format(R"(<a href="#{}">{}</a>)", operation["operationId"].text(), prose(operation["summary"]));
        sections += operation_html(methods.key(m), paths.key(p), operation);
      }
    }
  }
  return fmt::format(kOpening, fmt::arg("nav", nav), fmt::arg("version", prose(openapi["info"]["version"])),
                     fmt::arg("description", prose(openapi["info"]["description"]))) +
         sections + schemas_html(openapi["components"]["schemas"]) + "</main>\n</html>\n";
}

}  // namespace carom::http
