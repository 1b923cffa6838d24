const page = document.getElementById("api");
SwaggerUIBundle({ domNode: page, url: page.dataset.schema, validatorUrl: null, defaultModelsExpandDepth: 0 });
