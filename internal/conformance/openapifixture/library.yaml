# A small document with the forms of schema that clients reject if they are passed on as written.
openapi: 3.1.0
info: {title: Library, version: "1"}
servers:
  - url: https://library.invalid/v1
paths:
  /shelves/{shelf}/books:
    parameters:
      - {name: shelf, in: path, required: true, schema: {type: string}}
    get:
      operationId: listBooks
      parameters:
        - {name: tag, in: query, schema: {type: array, items: {type: string}}}
        - {name: "page[size]", in: query, schema: {type: integer, exclusiveMinimum: 0, default: 20}}
      responses:
        "200":
          description: The books
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Book"}}
    post:
      operationId: addBook
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Book"}
      responses:
        "201":
          description: The book
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Book"}
  /books/{id}/cover:
    put:
      parameters:
        - {name: id, in: path, required: true, schema: {type: integer}}
      requestBody:
        content:
          multipart/form-data:
            schema:
              type: object
              properties:
                image: {type: string, contentMediaType: image/png}
      responses:
        "204": {description: Stored}
components:
  schemas:
    Record:
      type: object
      required: [id]
      properties:
        id: {type: integer, readOnly: true}
    Book:
      allOf:
        - $ref: "#/components/schemas/Record"
        - type: object
          required: [title]
          properties:
            title: {type: string, pattern: '^\p{L}'}
            subtitle: {type: [string, "null"]}
            edition: {oneOf: [{type: integer}, {const: draft}]}
            sequel: {$ref: "#/components/schemas/Book"}
            place: {type: array, prefixItems: [{type: number}, {type: number}], items: false}
            notes: {type: array, items: true}
            anything: true
            retired: false
