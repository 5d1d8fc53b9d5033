// Changes a parsed template: relative names, and helpers in pipelines.
package main

import (
	"path"
	"slices"
	"strings"
	"text/template/parse"
)

// Gives the names of the templates that the tree calls.
func rewrite(tree *parse.Tree, file string, strict bool) (called []string) {
	var visit func(node parse.Node)
	branch := func(node *parse.BranchNode) {
		reorder(node.Pipe)
		visit(node.List)
		if node.ElseList != nil {
			visit(node.ElseList)
		}
	}
	visit = func(node parse.Node) {
		switch node := node.(type) {
		case *parse.ListNode:
			for _, child := range node.Nodes {
				visit(child)
			}
		case *parse.IfNode:
			branch(&node.BranchNode)
		case *parse.RangeNode:
			branch(&node.BranchNode)
		case *parse.WithNode:
			branch(&node.BranchNode)
		case *parse.TemplateNode:
			reorder(node.Pipe)
			if strings.HasPrefix(node.Name, "./") || strings.HasPrefix(node.Name, "../") {
				node.Name = "/" + path.Join(path.Dir(file), node.Name)
			}
			called = append(called, node.Name)
			if strict {
				markMissing(node.Pipe)
			}
		case *parse.ActionNode:
			reorder(node.Pipe)
			if strict && len(node.Pipe.Decl) == 0 {
				requireFields(node.Pipe)
			} else if strict {
				markMissing(node.Pipe)
			}
		}
	}
	visit(tree.Root)
	return called
}

func callee(command *parse.CommandNode) string {
	if name, ok := command.Args[0].(*parse.IdentifierNode); ok {
		return name.Ident
	}
	return ""
}

// Go pipes a value in as the last argument, and a helper takes it first.
func reorder(pipe *parse.PipeNode) {
	for index := 0; pipe != nil && index < len(pipe.Cmds); index++ {
		command := pipe.Cmds[index]
		for _, argument := range command.Args {
			if chain, ok := argument.(*parse.ChainNode); ok {
				argument = chain.Node
			}
			if inner, ok := argument.(*parse.PipeNode); ok {
				reorder(inner)
			}
		}
		name := callee(command)
		if index > 0 && slices.Contains(setup.Helpers, name) && comparisons[name] == nil {
			piped := &parse.PipeNode{NodeType: parse.NodePipe, Pos: command.Pos, Cmds: slices.Clone(pipe.Cmds[:index])}
			command.Args = slices.Insert(command.Args, 1, parse.Node(piped))
			pipe.Cmds, index = pipe.Cmds[index:], 0
		} else if name == "default" && len(command.Args) == 3 && isConstant(command.Args[1]) {
			// Sprig's order, `default "none" .value`, would otherwise always give the constant.
			command.Args[1], command.Args[2] = command.Args[2], command.Args[1]
		}
	}
}

func isConstant(node parse.Node) bool {
	return node.Type() == parse.NodeString || node.Type() == parse.NodeNumber || node.Type() == parse.NodeBool
}
