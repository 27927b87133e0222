#include "server/http/openapi.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "protocol/base/text.hpp"
#include "protocol/scene/scene.hpp"

namespace carom::http {
namespace {

constexpr std::string_view kSchemas = "#/components/schemas/";

Json reference(const std::string& name) { return {{"$ref", name}}; }

Json described_text(const std::string& description) {
  return {{"description", description}, {"schema", {{"type", "string"}}}};
}

// The scene's schema keeps its kinds under $defs. Here they are components of their own, each Scene.KIND.
void add_scene_schemas(Json& schemas) {
  Json scene = scene_schema();
  for (const auto& [name, kind] : scene["$defs"].items()) schemas["Scene." + name] = kind;
  for (const char* key : {"$schema", "$id", "$defs"}) scene.erase(key);
  schemas["Scene"] = std::move(scene);
}

void resolve_references(Json& json) {
  if (!json.is_structured()) return;
  for (Json& child : json) resolve_references(child);
  if (!json.contains("$ref")) return;
  constexpr std::string_view kOwnDefinition = "#/$defs/";
  std::string name = json["$ref"];
  if (name.starts_with('#') && !name.starts_with(kOwnDefinition)) return;
  if (name.starts_with(kOwnDefinition)) name.replace(0, kOwnDefinition.size(), "Scene.");
  json["$ref"] = std::string(kSchemas) + name;
}

Json parameters_of(const Route& route) {
  Json parameters = Json::array();
  for (const std::string_view part : split_list(route.path, '/')) {
    if (!part.starts_with('{')) continue;
    parameters.push_back({{"name", part.substr(1, part.size() - 2)},
                          {"in", "path"},
                          {"required", true},
                          {"schema", {{"type", "string"}}}});
  }
  for (const Parameter& key : route.query) {
    parameters.push_back({{"name", key.key},
                          {"in", "query"},
                          {"description", key.help},
                          {"required", key.is_required},
                          {"schema", json_schema(key)}});
  }
  for (const auto& [name, description] : route.headers) {
    Json header{{"name", name}, {"in", "header"}};
    header.update(described_text(description));
    parameters.push_back(std::move(header));
  }
  return parameters;
}

Json body_of(const Body& body) {
  Json media = Json::object();
  if (body.schema.empty()) {
    media["x-example-file"] = body.example;
  } else {
    media = {{"schema", reference(body.schema)}, {"example", parse_json(body.example)}};
  }
  return {{"required", true}, {"content", {{body.type, media}}}};
}

Json responses_of(const Route& route) {
  Json responses = Json::object();
  for (const Outcome& outcome : route.outcomes) {
    Json& response = responses[std::to_string(outcome.status)];
    response["description"] = outcome.description;
    for (const auto& [name, description] : outcome.headers) response["headers"][name] = described_text(description);
    if (!outcome.schema.empty()) response["content"]["application/json"]["schema"] = reference(outcome.schema);
    for (const std::string& type : outcome.types) response["content"][type] = Json::object();
  }
  std::set<int> errors(route.errors.begin(), route.errors.end());
  errors.insert({403, 429, 503});
  if (route.outcomes.front().status == 101) errors.insert(400);
  if (route.role != Role::anyone) errors.insert({401, 429});
  if (!route.instant) errors.insert(500);
  if (route.body) errors.insert({400, 413, 422});
  if (!route.query.empty()) errors.insert(422);
  for (const int status : errors) {
    responses[std::to_string(status)] = {
        {"description", status_title(status)},
        {"content", {{"application/problem+json", {{"schema", reference("Problem")}}}}}};
  }
  return responses;
}

Json operation_of(const Route& route) {
  Json operation{{"operationId", route.id}, {"tags", Json::array({route.tag})}, {"summary", route.summary}};
  if (!route.description.empty()) operation["description"] = route.description;
  if (Json parameters = parameters_of(route); !parameters.empty()) operation["parameters"] = std::move(parameters);
  if (route.body) operation["requestBody"] = body_of(*route.body);
  operation["responses"] = responses_of(route);
  operation["x-role"] = name_of(route.role);
  for (const LinkKind kind : route.links) operation["x-links"].push_back(name_of(kind));
  if (route.role == Role::anyone) operation["security"] = Json::array();
  return operation;
}

}  // namespace

Document openapi_document(const Api& api) {
  // The server's URL is relative to this document's, so it holds under a proxy's prefix. Without a token on the
  // server, no scheme is needed.
  Json document = parse_json(R"({
    "openapi": "3.1.0",
    "info": {"title": "Carom", "version": ")" CAROM_VERSION R"(",
             "description": "A remote renderer for particle physics: a scene goes in, and pictures, video or numbers come out.",
             "license": {"name": "MIT", "identifier": "MIT"}},
    "servers": [{"url": "../.."}],
    "security": [{"token": []}, {}],
    "tags": [],
    "paths": {},
    "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}, "schemas": {}}})");
  std::set<std::string> tags;
  for (const Route& route : api.routes()) {
    if (route.tag.empty()) continue;
    if (tags.insert(route.tag).second) document["tags"].push_back({{"name", route.tag}});
    document["paths"][route.path][lowercase(route.method)] = operation_of(route);
  }
  Json& schemas = document["components"]["schemas"];
  for (const auto& [name, schema] : api.schemas()) schemas[name] = schema.json();
  add_scene_schemas(schemas);
  resolve_references(document);
  return Document(std::move(document));
}

}  // namespace carom::http
